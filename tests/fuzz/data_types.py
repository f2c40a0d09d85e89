"""A library whose one function has variables of many types, in DWARF 4 and 5."""
from support.programs import compile_program

SOURCE = """
typedef struct { int bits : 3; union { long i; struct node *p; }; char grid[2][3]; } cell;
struct node { struct node *next; cell cells[2]; struct hidden *hidden; int rest[]; } root;
struct span { struct node *from, *to; };
void g(void *);
long f(struct span s) { cell c; for (; s.from != s.to; s.from = s.from->next) g(&c); return c.i; }
"""


def seeds(folder):
    for version in "-gdwarf-4", "-gdwarf-5":
        yield compile_program(folder, "lib.so", {"lib.c": SOURCE}, [
            version, "-O2", "-shared", "-fPIC", "-nostdlib",
            "-Wl,-e,f,-z,noseparate-code"]).path.read_bytes()
