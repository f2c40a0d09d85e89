"""Tracepoints for made-up recordings: their formats, their samples' bytes and the tracing data."""
import struct

from support.perfwriter import TRACEPOINT, Event, Recording

FIELDS = "identifier ip tid time cpu period raw"
COMMON = [("unsigned short common_type", "H"), ("unsigned char common_flags", "B"),
          ("unsigned char common_preempt_count", "B"), ("int common_pid", "i")]
HEADER_PAGE = ("\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
               "\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n"
               "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
               "\tfield: char data;\toffset:16;\tsize:4080;\tsigned:1;\n")


class Tracepoint:
    """`fields` are (C declaration, struct code) pairs; a `__data_loc` string has the code "I"."""

    def __init__(self, name, fields, print_format, sampled=FIELDS):
        self.name, self.fields, self.print_format = name, COMMON + fields, print_format
        self.sampled = sampled


class TraceRecording(Recording):
    """Its events are Tracepoints or plain Events."""

    def __init__(self, *events, **options):
        self.tracepoints = {i: event for i, event in enumerate(events)
                            if isinstance(event, Tracepoint)}
        super().__init__(*(Event(event.name, event.sampled, TRACEPOINT, config=500 + i)
                           if i in self.tracepoints else event for i, event in enumerate(events)),
                         **options)
        self.feature("tracing_data", self.tracing_data())

    def format_file(self, index):
        tracepoint, lines, offset = self.tracepoints[index], [], 0
        for declaration, code in tracepoint.fields:
            size = struct.calcsize(self.order + code)
            lines.append(f"\tfield:{declaration};\toffset:{offset};\tsize:{size};"
                         f"\tsigned:{int(code in 'bhiq')};\n")
            offset += size
        return (f"name: {tracepoint.name.split(':')[1]}\nID: {500 + index}\nformat:\n"
                f"{''.join(lines[:len(COMMON)])}\n{''.join(lines[len(COMMON):])}\n"
                f"print fmt: {tracepoint.print_format}\n")

    def tracing_data(self):
        def sized(text):
            return self.words(len(text)) + text.encode()

        data = b"\x17\x08Dtracing0.6\0" + self.pack("BBI", self.order == ">", 8, 4096)
        data += b"header_page\0" + sized(HEADER_PAGE) + b"header_event\0" + sized("")
        data += self.pack("II", 0, len(self.tracepoints))
        for index, tracepoint in self.tracepoints.items():
            data += tracepoint.name.split(":")[0].encode() + b"\0" + self.pack("I", 1)
            data += sized(self.format_file(index))
        return data + self.pack("II", 0, 0) + sized("")

    def hit(self, event, pid, *values, ip=0, **options):
        """Adds a sample of the tracepoint at index `event`, with one value for each field."""
        fields = self.tracepoints[event].fields
        values = [value.encode() if isinstance(value, str) else value
                  for value in (500 + event, 0, 0, options.get("tid") or pid, *values)]
        layout, strings = "".join(code for _, code in fields), b""
        fixed_size = struct.calcsize(self.order + layout)
        for i, (declaration, _) in enumerate(fields):
            if declaration.startswith("__data_loc"):
                text, values[i] = values[i], (len(values[i]) + 1) << 16 | fixed_size + len(strings)
                strings += text + b"\0"
        self.sample(pid, ip, event=event, raw=self.pack(layout, *values) + strings, **options)
