"""Reads a QR code or a barcode off a PDF's first page, as a scanner would."""

import subprocess

from tests.support.programs import need_program


def scan(path):
    picture = path.with_suffix("")
    subprocess.run([need_program("pdftoppm"), "-r", "250", "-gray", "-singlefile", path, picture], check=True)
    command = [need_program("zbarimg"), "--quiet", "--raw", "--nodbus", picture.with_suffix(".pgm")]
    return subprocess.run(command, capture_output=True, check=True).stdout.decode().removesuffix("\n")
