// Lists the commonest words of some files, each with the word that most often follows it. Nearly
// all of its code is the standard library's templates, inlined many levels deep.
#include <algorithm>
#include <fstream>
#include <iostream>
#include <map>
#include <regex>
#include <set>
#include <unordered_map>

struct Word {
	std::set<std::pair<std::string, int>> places;
	std::map<std::string, int> followers;
};

using Concordance = std::unordered_map<std::string, Word>;

static void add_file(Concordance &words, const std::string &path)
{
	static const std::regex word("[A-Za-z_]\\w+");
	std::ifstream file(path);
	std::string line, last;

	for (int number = 1; std::getline(file, line); number++) {
		for (std::sregex_iterator at(line.begin(), line.end(), word), end; at != end;
		     ++at) {
			words[last].followers[at->str()]++;
			last = at->str();
			words[last].places.emplace(path, number);
		}
	}
}

int main(int argc, char **argv)
{
	Concordance words;
	std::vector<std::tuple<size_t, std::string, std::string>> ranking;

	for (int i = 1; i < argc; i++)
		add_file(words, argv[i]);
	for (const auto &[text, word] : words) {
		auto is_rarer = [](const auto &a, const auto &b) { return a.second < b.second; };
		auto next =
			std::max_element(word.followers.begin(), word.followers.end(), is_rarer);

		if (next != word.followers.end())
			ranking.emplace_back(word.places.size(), text, next->first);
	}
	std::sort(ranking.rbegin(), ranking.rend());
	for (const auto &[count, text, next] : ranking)
		std::cout << count << ' ' << text << ' ' << next << '\n';
}
