"""Builds pprof files as other programs do, and takes any pprof file apart."""
import gzip


def varint(number):
    number %= 1 << 64
    return bytes([number]) if number < 0x80 else bytes([number & 0x7f | 0x80]) + varint(number >> 7)


def message(*fields):
    """From (number, value) pairs, in which a value is an integer or bytes."""
    return b"".join(varint(number << 3) + varint(value) if isinstance(value, int)
                    else varint(number << 3 | 2) + varint(len(value)) + value
                    for number, value in fields)


def fields_of(data):
    """The reverse of message()."""
    rest, fields = iter(data), []

    def number(byte):
        return byte if byte < 0x80 else byte & 0x7f | number(next(rest)) << 7

    for byte in rest:
        tag, value = number(byte), number(next(rest))
        fields.append((tag >> 3, bytes(next(rest) for _ in range(value)) if tag & 7 else value))
    return fields


def strings_of(path):
    return [value for number, value in fields_of(gzip.decompress(path.read_bytes())) if number == 6]


class Pprof:
    """Ids are sparse, and repeated numbers are not packed: both are allowed, and unlike ours."""

    def __init__(self, *sample_types):
        self.strings, self.fields = [""], []
        for name, unit in (kind.split("/") for kind in sample_types):
            self.add(1, (1, self.string(name)), (2, self.string(unit)))

    def string(self, text):
        if text not in self.strings:
            self.strings.append(text)
        return self.strings.index(text)

    def add(self, number, *fields):
        self.fields.append((number, message(*fields)))

    def item(self, number, *fields):
        id = 1000 - 7 * len(self.fields)
        self.add(number, (1, id), *fields)
        return id

    def mapping(self, path, start):
        return self.item(3, (2, start), (3, start + 0x10000), (5, self.string(path)))

    def location(self, *lines, address=0, mapping=0):
        """Each line is (function, file, number), the innermost first."""
        lines = [message((1, self.item(5, (2, self.string(name)), (4, self.string(file)))),
                         (2, number)) for name, file, number in lines]
        return self.item(4, (2, mapping), (3, address), *((4, line) for line in lines))

    def sample(self, locations, *values, **labels):
        labels = [message((1, self.string(key)),
                          (2, self.string(value)) if isinstance(value, str) else (3, value))
                  for key, value in labels.items()]
        self.add(2, *((1, id) for id in locations), *((2, value) for value in values),
                 *((3, label) for label in labels))

    def to_bytes(self):
        return message(*self.fields, *((6, text.encode()) for text in self.strings))
