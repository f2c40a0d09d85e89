"""Writes zip files whose members can be mapped, as those of an APK can."""
import io
import zipfile


def aligned_zip(members):
    """Returns the bytes, and where each of {name: contents} starts."""
    output, starts = io.BytesIO(), {}
    with zipfile.ZipFile(output, "w") as archive:
        archive.writestr("manifest", "text\n" * 50, zipfile.ZIP_DEFLATED)
        archive.comment = b"signed"
        for name, contents in members.items():
            entry = zipfile.ZipInfo(name)
            entry.extra = bytes(-(output.tell() + 30 + len(name)) % 4096)
            archive.writestr(entry, contents)
            entry.extra = b""  # the directory is not padded
            starts[name] = output.tell() - len(contents)
    return output.getvalue(), starts
