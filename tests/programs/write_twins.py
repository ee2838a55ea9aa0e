"""Writes one density map as four kinds of PNG, each in a folder of its own."""
import os
import struct
import zlib

SIZE = 512


def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def write(folder, depth, color_type, encode, extra=b""):
    rows = (b"\0" + b"".join(encode(x * y % 256) for x in range(SIZE)) for y in range(SIZE))
    header = struct.pack(">IIBBBBB", SIZE, SIZE, depth, color_type, 0, 0, 0)
    os.mkdir(folder)
    with open(f"{folder}/density.png", "wb") as file:
        file.write(b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + extra)
        file.write(chunk(b"IDAT", zlib.compress(b"".join(rows))) + chunk(b"IEND", b""))


write("grey", 8, 0, lambda value: bytes([value]))
write("deep", 16, 0, lambda value: bytes([value] * 2))
write("rgb", 8, 2, lambda value: bytes([value] * 3))
palette = chunk(b"PLTE", bytes(255 - i // 3 for i in range(768)))
write("palette", 8, 3, lambda value: bytes([255 - value]), palette)
