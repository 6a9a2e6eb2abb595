"""Writes small PDFs, with each line where the test puts it."""

LATIN = "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>"
CHINESE = (
    "<< /Type /Font /Subtype /Type0 /BaseFont /MSung-Light /Encoding /UniCNS-UCS2-H /DescendantFonts [<< /Type /Font "
    "/Subtype /CIDFontType0 /BaseFont /MSung-Light /FontDescriptor << /FontBBox [0 -200 1000 800] >> "
    "/CIDSystemInfo << /Registry (Adobe) /Ordering (CNS1) /Supplement 0 >> >>] >>"
)


def lines(*texts, x=72, y=640, size=10, leading=12):
    """What draws `texts`, one under another."""

    def shown(text):
        if any(ord(letter) > 0x2E00 for letter in text):
            return f"/C {size} Tf <{text.encode('utf-16-be').hex()}> Tj"
        return f"/L {size} Tf <{text.encode('cp1252').hex()}> Tj"

    return "".join(f"BT {x} {y - n * leading} Td {shown(text)} ET\n" for n, text in enumerate(texts))


def pdf(*pages, info="", trailer=""):
    """Each page is what draws it."""
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    shared = f"/MediaBox [0 0 612 792] /Resources << /Font << /L {LATIN} /C {CHINESE} >> >>"
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} {shared} >>",
        f"<< {info} >>",
    ]
    for page in pages:
        objects.append(f"<< /Type /Page /Parent 2 0 R /Contents {len(objects) + 2} 0 R >>")
        objects.append(f"<< /Length {len(page)} >>\nstream\n{page}\nendstream")
    file, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, each in enumerate(objects, 1):
        table += f"{len(file):010} 00000 n \n"
        file += f"{number} 0 obj\n{each}\nendobj\n"
    ending = (
        f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R /Info 3 0 R {trailer} >>\nstartxref\n{len(file)}\n%%EOF\n"
    )
    return (file + table + ending).encode()
