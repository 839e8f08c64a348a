"""WAV and RF64 of any sample width. Whole-number samples are read as fractions of full scale."""

import mmap
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import soundfile

from faultlens.io.failures import doubt
from faultlens.io.trace import PIECE_SAMPLES, Trace, gather, truncation_refusal

# What recorders write for the length while they do not know it yet.
UNKNOWN_LENGTHS = (0, 0x7FFF0000, 0x7FFFF000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF, 2**64 - 1)
# After the samples: nothing, padding, or a tag or a chunk that another program has added.
NO_SAMPLES = re.compile(rb"\0*\Z|.{,15}\Z|\0?(ID3|TAG|APETAGEX|[a-zA-Z][\w ]{3}...\0)", re.DOTALL)


def traces(path: Path) -> list[Trace]:
    with _open(path) as sound:
        rate_hz, count = float(sound.samplerate), sound.channels
        needs_scale = sound.subtype not in ("FLOAT", "DOUBLE")

    def samples(place: int) -> np.ndarray:
        with _open(path) as sound:
            dtype = "float64" if sound.subtype in ("PCM_32", "DOUBLE") else "float32"
            size = PIECE_SAMPLES // count
            blocks = (sound.read(size, dtype, always_2d=True) for _ in range(0, sound.frames, size))
            return gather((block[:, place] for block in blocks), sound.frames)

    return [
        Trace(str(place + 1), partial(samples, place), lambda: rate_hz, place + 1, needs_scale=needs_scale)
        for place in range(count)
    ]


@contextmanager
def _open(path: Path) -> Iterator[soundfile.SoundFile]:
    """libsndfile reads a cut file without a word, and finds no samples where the length is missing."""
    # Changes to this map stay in memory.
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY) as content:
        is_mended = content[:4] in (b"RIFF", b"RIFX", b"RF64") and _mend_length(content)
        with soundfile.SoundFile(content if is_mended else path) as sound:
            # Other containers are also saved as .wav, and for them only its log tells.
            short = re.search(r"(?:riff|FORM) : (\d+) \(should be (\d+)\)", sound.extra_info)
            if short and int(short[1]) > int(short[2]):
                doubt(truncation_refusal(f"it holds {short[2]} of {short[1]} bytes"))
            yield sound


def _mend_length(content: mmap.mmap) -> bool:
    """Refuses a length that is too great. Fills in one that was never written, and says if it did."""
    word = struct.Struct(">I" if content[:4] == b"RIFX" else "<I")
    chunk = 12
    while content[chunk : chunk + 4] != b"data":
        if chunk + 8 > len(content):
            return False
        size = word.unpack_from(content, chunk + 4)[0]
        chunk += 8 + size + size % 2
    # RF64 keeps the lengths of the file and of its samples in its first chunk.
    length, of_file, of_samples = (
        (struct.Struct("<Q"), 20, 28) if content[:4] == b"RF64" else (word, 4, chunk + 4)
    )
    announced, held = length.unpack_from(content, of_samples)[0], len(content) - chunk - 8
    # Some recorders write the length of their first block, and mean to correct it at the end.
    end = chunk + 8 + announced
    is_last = length.unpack_from(content, of_file)[0] + 8 <= end + 1
    is_stale = is_last and not NO_SAMPLES.match(content[end : end + 64])
    if is_stale or (announced in UNKNOWN_LENGTHS and not 0 < announced <= held):
        length.pack_into(content, of_file, len(content) - 8)
        length.pack_into(content, of_samples, held)
        return True
    if announced > held:
        doubt(truncation_refusal(f"it holds {held} of the {announced} bytes that its header announces"))
    return False
