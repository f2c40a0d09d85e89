from support.scheduling import counted_cpus, counted_run, two_locks, two_turns


def seeds(folder):
    for made in two_turns(), two_turns(stacks=True), two_locks(), counted_run(), counted_cpus():
        yield made.data.to_bytes()
        yield made.data.to_bytes("pipe")
