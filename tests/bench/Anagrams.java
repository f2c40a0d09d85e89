// Groups the words of some files by their letters. It ends soon, so the JVM's own compilers and
// collector do much of the work, and their debug information is large.
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

public class Anagrams {
    public static void main(String[] paths) throws Exception {
        var groups = new TreeMap<String, Set<String>>();
        for (String path : paths) {
            String text = Files.readString(Path.of(path), StandardCharsets.ISO_8859_1);
            for (String word : text.toLowerCase().split("[^a-z]+")) {
                char[] letters = word.toCharArray();
                Arrays.sort(letters);
                groups.computeIfAbsent(new String(letters), key -> new TreeSet<>()).add(word);
            }
        }
        groups.values().stream().filter(words -> words.size() > 2).forEach(System.out::println);
    }
}
