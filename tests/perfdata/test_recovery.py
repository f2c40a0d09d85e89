"""Recordings that were killed, cut, damaged or compressed, and files that are none."""
import gzip
import io
import lzma
import os
import struct
import subprocess
import tarfile
import threading
import zlib

from support.harness import PERFSIFT, TestCase, needs
from support.perfwriter import TRACEPOINT, Event, Recording

SAMPLES, SAMPLE_SIZE = 200, 40


def workload(*events):
    data = Recording(*events)
    data.build_id("/bin/app", bytes(range(20)))
    for i in range(SAMPLES):
        data.sample(10, 0x1000 + i * i)
    return data


def start_of_records(whole):
    return struct.unpack_from("<Q", whole, 40)[0]


def zstd(data):
    return subprocess.run(["zstd"], input=data, stdout=subprocess.PIPE, check=True).stdout


class Recovery(TestCase):
    def assert_kept(self, path, samples, warning=None, **options):
        done = self.perfsift("script", "-F", "tid", "-i", path, **options)
        self.assertEqual(len(done.stdout.splitlines()), samples)
        self.assertEqual(len(done.stderr.splitlines()), bool(warning), done.stderr)
        if warning:
            self.assertRegex(done.stderr, f"is incomplete: {warning}")


class Incomplete(Recovery):
    def test_a_killed_recording_says_what_was_lost(self):
        data = workload(Event("timer:tick", type=TRACEPOINT))
        data.feature("tracing_data", b"")
        killed = data.to_bytes("killed")
        self.assert_kept(self.write("killed", killed[:-1]), SAMPLES - 1,
                         f"perf record was killed.*after byte {len(killed) - SAMPLE_SIZE} "
                         r".* 1\.000199 s\), build-ids, event names and tracepoint formats")

    def test_a_cut_after_the_records_loses_no_sample(self):
        self.assert_kept(self.write("cut", workload().to_bytes()[:-1]), SAMPLES,
                         "it is truncated.*no sample is lost, only event names;")

    def test_a_cut_before_the_first_sample_is_not_blamed_on_the_frequency(self):
        whole = workload().to_bytes()
        done = self.perfsift("report", "-i", "-", input=whole[:start_of_records(whole) + 1])
        self.assertRegex(done.stderr, r"\A.*is incomplete.*\n\Z")

    def test_damage_in_the_middle_gives_its_offset(self):
        whole = workload().to_bytes()
        at = start_of_records(whole) + 50 * SAMPLE_SIZE
        for junk in bytes(8), b"garbage\0":
            self.assert_kept(self.write("damaged", whole[:at] + junk + whole[at + 8:]), 50,
                             f"something that is not a record begins at byte {at} ")

    def test_damage_and_cuts_where_stretches_of_the_index_meet(self):
        data = Recording()
        data.sample(10, 0x1000, count=110_000)
        whole = data.to_bytes()
        before = (4 * 2**20 - start_of_records(whole)) // SAMPLE_SIZE
        for kept in before, before + 1:
            at = start_of_records(whole) + kept * SAMPLE_SIZE
            self.assert_kept(self.write("damaged", whole[:at] + bytes(8) + whole[at + 8:]), kept,
                             f"something that is not a record begins at byte {at} ")
        self.assert_kept(self.write("cut", whole[:4 * 2**20]), before, "it is truncated")

    def test_a_damaged_table_of_build_ids(self):
        data = workload()
        data.feature("build_id", b"\xff" * 16)
        self.assert_kept(data, SAMPLES, "a section of its header is damaged.*only build-ids;")

    def test_a_directory_that_lacks_a_part(self):
        data = workload()
        data.raw(69, data.words(4, *(word for i in range(4) for word in (100, i, i, 10))))
        for part in 1, 3:
            folder = self.write(f"without-{part}", data, layout="directory", streams=4)
            (folder / f"data.{part}").rename(folder / f"data.{part}.bak")
            self.assert_kept(folder, SAMPLES * 3 // 4, rf"it lacks data\.{part};")
        os.truncate(folder / "data.2", SAMPLE_SIZE + 1)
        self.assert_kept(folder, SAMPLES // 2 + 1,
                         r".*byte 40 of data\.2.* and it lacks data\.3;")

    def test_every_command_warns_once_and_strict_fails(self):
        self.write("cut", workload().to_bytes("killed"))
        for command in ("report", "report --header-only", "script", "flamegraph -o out.svg",
                        "heatmap -o out.svg", "stacks", "functions", "export -o out.pb.gz", "info",
                        "data convert --to-json out.json", "buildid-list", "evlist"):
            with self.subTest(command):
                done = self.perfsift(*command.split(), "-i", "cut", "--strict", status=2)
                self.assertEqual(done.stderr.count("cut is incomplete"), 1)
                self.assertIn("--strict: there were warnings", done.stderr)

    def test_the_gate_knows_of_damage_through_a_stored_profile(self):
        whole, short_sample = workload(), workload()
        short_sample.raw(9, bytes(8))
        for damaged in whole.to_bytes()[:-2000], short_sample:
            self.perfsift("export", "-i", self.write("damaged", damaged), "-o", "stored.pb.gz")
            sides = "gate", "-s", "pid", "--base", whole, "--candidate", "stored.pb.gz"
            self.assertIn("no verdict: stored.pb.gz is incomplete",
                          self.perfsift(*sides, status=2).stderr)

    def test_a_file_that_shrinks_while_it_is_read(self):
        data = Recording()
        for _ in range(200):
            data.sample(10, 0x1000, count=1000)
        path = self.write("shrinking", data)
        with subprocess.Popen([PERFSIFT, "script", "--jobs", "1", "-i", path], text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                              env=self.environment()) as process:
            process.stdout.read(1)  # it has been indexed, and the full pipe holds the rest up
            os.truncate(path, 1000)
            self.assertIn("shrank while it was being read", process.communicate()[1])
        self.assertEqual(process.returncode, 2)

    def test_a_file_that_grows_while_it_is_read(self):
        data = Recording()
        data.sample(10, 0x1000, count=100_000)
        killed = data.to_bytes("killed")
        path = self.write("growing", killed[:-1])
        with subprocess.Popen([PERFSIFT, "script", "--jobs", "1", "-i", path], bufsize=0,
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                              env=self.environment()) as process:
            process.stdout.read(1)  # as above
            with path.open("ab") as file:
                file.write(killed[-1:] + killed[start_of_records(killed):])
            output, warning = process.communicate()
        self.assertEqual((process.returncode, output.count(b"\n")), (0, 99_999))
        self.assertIn(b"is incomplete", warning)


class Bombs(TestCase):
    FRAME = bytes.fromhex("28b52ffd 00 38")  # zstd, with a window of 128 KiB

    @staticmethod
    def literal(data):
        return (len(data) << 3).to_bytes(3, "little") + data

    @staticmethod
    def zeros(count):
        return (count << 3 | 2).to_bytes(3, "little") + bytes(1)

    def test_a_small_zst_file(self):
        bomb = self.FRAME + self.literal(workload().to_bytes()[:8]) + self.zeros(1 << 17) * 3200
        self.assert_refused("report", "-i", self.write("bomb.zst", bomb),
                            naming=f"unpack to more than the limit of {2**28 + 10000 * len(bomb)}")

    def test_zstd_records_in_a_compressed_file(self):
        finished_round, compressed, size = 68, 81, 65528
        record = self.literal(struct.pack("<IHH", finished_round, 0, size)) + self.zeros(size - 8)
        data = Recording()
        data.raw(compressed, self.FRAME + self.literal(b"") * 6)  # so that it needs no padding
        for _ in range(3):
            data.raw(compressed, record * 2000)
        self.assert_refused("report", "-i", self.write("bomb.gz", gzip.compress(data.to_bytes())),
                            naming="compressed records of .* unpack to more than the limit")


class Compressed(Recovery):
    def check(self, pack):
        packed = pack(workload().to_bytes())
        path = self.write("a café.data.packed", packed)
        path.chmod(0o444)
        self.assert_kept(path, SAMPLES)
        self.assert_kept("-", SAMPLES, input=pack(workload().to_bytes("pipe")))
        fifo = self.folder / "fifo"
        os.mkfifo(fifo)
        threading.Thread(target=fifo.write_bytes, args=[packed], daemon=True).start()
        self.assert_kept(fifo, SAMPLES)
        self.assert_kept("-", SAMPLES, "its .* data is cut short", input=packed[:-2])
        self.assert_kept("-", SAMPLES, "its .* data is damaged",
                         input=packed[:-1] + bytes([packed[-1] ^ 1]))
        self.assert_refused("report", "-i", "-", input=packed[:10], naming="nothing.*cut short")

    def test_gzip(self):
        self.check(gzip.compress)

    def test_xz(self):
        self.check(lzma.compress)

    @needs("zstd")
    def test_zstd(self):
        self.check(zstd)

    def test_a_cut_keeps_all_that_can_be_unpacked(self):
        cut = gzip.compress(workload().to_bytes())[:800]
        unpacked = zlib.decompressobj(wbits=31).decompress(cut)
        samples = (len(unpacked) - start_of_records(unpacked)) // SAMPLE_SIZE
        self.assertTrue(0 < samples < SAMPLES)
        self.assert_kept("-", samples, "its gzip data is cut short; lost: any samples after",
                         input=cut)


class Mistakes(TestCase):
    def test_each_is_named(self):
        data = workload(Event(fields="ip tid time period callchain"))
        data.sample(10, 0x1000, callers=[0x2000])
        tar = io.BytesIO()
        with tarfile.open(fileobj=tar, mode="w") as archive:
            archive.add(self.write("perf.data", data), "perf.data")
        with open(PERFSIFT, "rb") as program:
            elf = program.read(4096)
        for contents, name in (
                (self.perfsift("script", binary=True).stdout, "text from perf script"),
                (self.perfsift("report", binary=True).stdout, "text from perf report"),
                (b"", "is empty"), (tar.getvalue(), "a tar archive"), (elf, "an ELF file")):
            for form in contents, gzip.compress(contents):
                self.assert_refused("report", "-i", self.write("mistake", form), naming=name)
