"""The expressions of a PLT, of a signal frame, and one that shuffles its stack."""


def seeds(folder):
    yield bytes.fromhex("770800 800000 3f0000 1a0000 3b0000 2a0000 330000 240000 220000")
    yield bytes.fromhex("920d08 060000 230800")
    yield bytes.fromhex("9c0000 09ff00 120000 140000 150200 160000 130000 1c0000 960000")
