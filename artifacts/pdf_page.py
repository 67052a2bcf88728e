"""Draws the first page of the PDF on standard input, as a PNG on standard output.

It is a program of its own, because PDFium is not thread-safe, and an agent's PDF may hang or crash it.
"""

import sys

import pypdfium2

if __name__ == "__main__":
    page = pypdfium2.PdfDocument(sys.stdin.buffer.read())[0]
    page.render(scale=int(sys.argv[1]) / max(page.get_size())).to_pil().save(sys.stdout.buffer, "PNG")
