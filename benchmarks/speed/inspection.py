"""The library's `inspect`, warm, with every rule: beside a peer, and beside real time.

The peer is `diagnose_vibration` of predictive-maintenance-mcp, which does less. It gets the same samples,
bearing and unit. FAULTLENS_MCP_PYTHON names a Python that has it.
"""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.measure import Result, best_times
from benchmarks.rigs import entries
from faultlens.bearings import bearing_orders
from faultlens.inspection import inspect, inspect_recording
from faultlens.signals.recording import Channel, Recording

MEASURE = "`inspect` on 4 s at 64 kHz (`paderborn`), beside `diagnose_vibration`"
RATE_HZ = 12_000


def results() -> Iterator[Result]:
    yield from _beside_the_peer()
    for duration_s, rpm, goal in ((0.2, 3550, 0), (10, 1797, 100), (600, 1797, 100)):
        channel = Channel(
            np.random.default_rng(0).standard_normal(round(duration_s * RATE_HZ)), RATE_HZ, unit="g"
        )
        (seconds,) = best_times(partial(inspect, channel, rpm, bearing_orders("6205")), repeats=5)
        ratio = duration_s / seconds
        yield Result(
            f"`inspect` on {duration_s:g} s at 12 kHz, beside real time",
            f"{goal}x" if goal else "",
            f"{ratio:,.0f}x ({seconds * 1000:.0f} ms)",
            ratio >= goal,
        )


def _beside_the_peer() -> Iterator[Result]:
    if not (python := os.environ.get("FAULTLENS_MCP_PYTHON")):
        advice = "not measured: set FAULTLENS_MCP_PYTHON to a Python with predictive-maintenance-mcp"
        yield Result(MEASURE, "2x", advice, False)
        return
    # Most files have a few samples more, and such lengths would make the peer's FFTs several times slower.
    recordings = [_first_four_seconds(entry.read()) for entry in entries("paderborn")]
    command = [python, "-I", Path(__file__).parents[1] / "inspection_peer.py"]
    ours = theirs = without_bearing = 0.0
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer,
    ):
        for recording in recordings:
            [channel] = recording.channels
            np.save(file := f"{folder}/samples.npy", channel.samples)
            ours += best_times(partial(inspect_recording, recording), repeats=2)[0]
            theirs += min(_ask(peer, file, channel.rate_hz, recording.rpm, True) for _ in range(2))
            without_bearing += min(_ask(peer, file, channel.rate_hz, recording.rpm, False) for _ in range(2))
    ours_ms, theirs_ms = (1000 * seconds / len(recordings) for seconds in (ours, theirs))
    measured = (
        f"{theirs / ours:.1f}x ({ours_ms:.0f} ms and {theirs_ms:.0f} ms; the mean of {len(recordings)})"
    )
    yield Result(MEASURE, "2x", measured, theirs / ours >= 2)
    yield Result(
        "The same, if the peer gets no bearing and looks for no bearing fault",
        "",
        f"{without_bearing / ours:.1f}x",
        True,
    )


def _first_four_seconds(recording: Recording) -> Recording:
    [channel] = recording.channels
    cut = replace(channel, samples=channel.samples[: round(4 * channel.rate_hz)], unit="g")
    return replace(recording, channels=(cut,))


def _ask(peer: subprocess.Popen, *question: object) -> float:
    print(json.dumps(question), file=peer.stdin, flush=True)
    return float(peer.stdout.readline())
