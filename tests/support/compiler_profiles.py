"""Reads the profiles that compilers optimise by, and records every branch of a small program."""
import io
import re
from collections import Counter

from support.perfwriter import Branch, Event, Recording
from support.programs import output_of

PID = 10
ANY_USER_BRANCH = 1 << 3 | 1
BRANCH_EVENT = Event("cycles:u", "ip tid time period branch_stack",
                     branch_sample_type=ANY_USER_BRANCH)

# traced() prints the address of each instruction that it runs, by the trap flag of x86-64.
TRACER = r"""
#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <ucontext.h>
static unsigned long steps[1 << 16], count;
static void note(int number, siginfo_t *info, void *context)
{
    steps[count++] = ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
}
void traced(void);
int main(void)
{
    sigaction(SIGTRAP, &(struct sigaction){ .sa_sigaction = note, .sa_flags = SA_SIGINFO }, 0);
    __asm__ volatile("pushf; orl $0x100, (%rsp); popf; nop");
    traced();
    __asm__ volatile("pushf; andl $~0x100, (%rsp); popf");
    for (unsigned long i = 0; i < count; i++)
        printf("%lx\n", steps[i]);
}
"""


def branches_of_a_run(program):
    """The taken branches of a program that has TRACER and a fixed address, the latest first."""
    starts = [int(address, 16) for address in re.findall(
        r"(?m)^ +(\w+):\t", output_of("objdump", "-d", "--no-show-raw-insn", program.path))]
    following = dict(zip(starts, starts[1:]))
    steps = [int(word, 16) for word in output_of(program.path).split()]
    return [Branch(a, b) for a, b in zip(steps, steps[1:]) if following[a] != b][::-1]


def recording_of(program, event=None, pid=PID, path=None, has_id=True):
    data = Recording(event or Event("cpu-clock:u", type=1))
    data.comm(pid, program.name, exec=True)
    program.map_into(data, pid, path)
    if has_id:
        data.build_id(path or program.path, program.build_id)
    return data


def read_llvm(text):
    """{"f": entries, "f 2.1": count, "f 2.1 >callee": calls, "f 3 inlined 1": count}"""
    counts, path = {}, []
    for line in text.splitlines():
        depth, words = len(line) - len(line.lstrip()), line.split()
        if not depth:
            name, _, entries = line.rsplit(":", 2)
            counts[name], path = int(entries), [name]
        elif words[1].isdigit():
            place = " ".join([*path[:depth], words[0][:-1]])
            counts[place] = int(words[1])
            counts.update({f"{place} >{word.split(':')[0]}": int(word.split(":")[1])
                           for word in words[2:]})
        else:
            path[depth:] = [f"{words[0][:-1]} {words[1].split(':')[0]}"]
    return counts


def read_gcc(data):
    """As read_llvm(), with the version under "" and any summary under "summary"."""
    file = io.BytesIO(data)

    def number(size=4):
        return int.from_bytes(file.read(size), "little")

    def place():
        word = number()
        return f"{word >> 16}.{word & 0xffff}".removesuffix(".0")

    def name():
        text = file.read(number() * (4 if version == 1 else 1)).rstrip(b"\0").decode()
        file.read(4 * (version == 3))
        return text

    def instance(prefix):
        path, lines, calls = prefix + names[number()], number(), number()
        for _ in range(lines):
            where, targets = f"{path} {place()}", number()
            counts[where] = number(8)
            for _ in range(targets):
                _, callee = number(), names[number(8)]
                counts[f"{where} >{callee}"] = number(8)
        for _ in range(calls):
            instance(f"{path} {place()} ")
        return path

    assert file.read(4) == b"adcg"
    version, _ = number(), number()
    counts = {"": version}
    if version == 3:
        assert number() == 0xa8000000
        counts["summary"] = [number(8) for _ in range(5)] + [
            (number(), number(8), number(8)) for _ in range(number(8))]
    assert number(8) == 0xaa000000 and (version < 3 or number() == 0)
    names = [name() for _ in range(number())]
    assert number(8) == 0xac000000
    for _ in range(number()):
        entries, _ = number(8), file.read(8 * (version == 3))
        counts[instance("")] = entries
    assert file.read() == b"\0\0\0\xae" + bytes(8)
    return counts


def read_bolt_branches(text):
    """{(function, offset, function, offset): count}"""
    counts = Counter()
    for words in map(str.split, text.splitlines()):
        counts[words[1], int(words[2], 16), words[4], int(words[5], 16)] += int(words[7])
    return counts
