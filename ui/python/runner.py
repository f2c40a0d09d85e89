"""The part of perf's interface for scripts that is simpler in Python. python_run.c calls it.

It is run at each start, so it imports only what Python has loaded by then.
"""
from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import TracebackType
    from typing import Any, Callable

SCRIPT = vars(sys.modules["__main__"])
TAKES_ANY_NUMBER = 4  # CO_VARARGS


class Refusal(Exception):
    """Something that a script asks for and perfsift lacks."""


def output() -> Any:
    """The command's own. A script may put anything in the place of sys.stdout."""
    return sys.__stdout__


def text(raw: bytes | None) -> str | None:
    return None if raw is None else raw.decode(errors="backslashreplace")


def context_module(ask: Callable[[str], Any]) -> Any:
    """perf_trace_context. `ask` tells of the sample in hand, or gives None if there is none."""
    def source(_context: object) -> tuple[str | None, int, str | None]:
        file, line, code = ask("source") or (None, 0, None)
        return text(file), line, text(code)

    module = type(sys)("perf_trace_context")
    vars(module).update(
        perf_script_context=object(),
        common_pc=lambda _context: ask("common_preempt_count"),
        common_flags=lambda _context: ask("common_flags"),
        common_lock_depth=lambda _context: ask("common_lock_depth"),
        perf_sample_insn=lambda _context: ask("instruction") or None,
        perf_sample_srcline=lambda context: source(context)[:2],
        perf_sample_srccode=source,
        perf_set_itrace_options=lambda _context, _options: -1,  # as for no hardware trace
        perf_config_get=lambda _name: None)
    return module


def start(raw_path: bytes, arguments: list[bytes], descriptor: int, header: bytes,
          ask: Callable[[str], Any]) -> tuple[dict[str, Any], object]:
    """Runs the body of the script. Returns its globals, and the context for its handlers."""
    path = os.fsdecode(raw_path)
    context = sys.modules["perf_trace_context"] = context_module(ask)
    sys.argv = [path, *map(os.fsdecode, arguments)]
    sys.path.insert(0, os.path.dirname(os.path.realpath(path)))
    sys.path.append(os.environ["PERF_EXEC_PATH"] + "/scripts/python/Perf-Trace-Util/lib/Perf/Trace")
    if descriptor != 1:
        setattr(sys, "__stdout__", open(descriptor, "w", closefd=False))
        sys.stdout = output()
    sys.stdout.buffer.write(header)
    SCRIPT.update(__file__=path, perf_script_context=context.perf_script_context)
    with open(path, "rb") as file:
        code = compile(file.read(), path, "exec", dont_inherit=True)
    exec(code, SCRIPT)
    if SCRIPT.get("perf_db_export_mode"):
        raise Refusal("perf_db_export_mode is not supported; a script can fill its tables "
                      "from process_event")
    return SCRIPT, context.perf_script_context


def arity(handler: Any) -> int:
    """How many arguments a function names; -1 if it is no plain function."""
    return int(handler.__code__.co_argcount) if hasattr(handler, "__code__") else -1


def call(name: str, *arguments: object) -> None:
    """Later versions of perf added arguments, so an older handler gets those that it takes."""
    handler = SCRIPT.get(name)
    if callable(handler):
        is_fixed = arity(handler) >= 0 and not handler.__code__.co_flags & TAKES_ANY_NUMBER
        handler(*(arguments[:arity(handler)] if is_fixed else arguments))


def define(event: str, field: bytes, delimiter: bytes | None, value: int, name: bytes) -> None:
    if delimiter is None:
        call("define_symbolic_field", event, text(field))
        call("define_symbolic_value", event, text(field), value, text(name))
    else:
        call("define_flag_field", event, text(field), text(delimiter))
        call("define_flag_value", event, text(field), value, text(name))


def finish() -> None:
    for stream in sys.stdout, output():
        if hasattr(stream, "flush") and not getattr(stream, "closed", False):
            stream.flush()


def reader_has_left() -> bool:
    import select
    poll = select.poll()
    poll.register(output(), 0)
    return bool(poll.poll(0))


def explain(error: BaseException, trace: TracebackType | None = None) -> bytes:
    """Prints the traceback, and returns the command's message; nothing if this is no failure."""
    if isinstance(error, BrokenPipeError) and reader_has_left():
        os.dup2(os.open(os.devnull, os.O_WRONLY), output().fileno())
        return b""
    if isinstance(error, Refusal):
        return os.fsencode(str(error))
    if isinstance(error, SystemExit):
        status = "with status " if isinstance(error.code, int) else "saying: "
        return os.fsencode(f"the script exited {status}{error.code}".strip()) if error.code else b""
    while trace and trace.tb_frame.f_globals is globals():
        trace = trace.tb_next
    try:
        finish()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), output().fileno())
    sys.excepthook(type(error), error.with_traceback(trace), trace)
    return os.fsencode(f"{sys.argv[0]} raised {type(error).__name__}")
