"""A model-written source about a place that does not exist, and answers about it."""

BRIDGE = """The Halvern Bridge crosses the river Osk at Tarnby. It was designed by Ingrid Maalby and opened in 1932.

The bridge is 412 metres long and carries two lanes of traffic. Lorries over twelve tonnes may not use it.

A storm damaged the eastern tower in 1987. Repairs took three years and cost 9 million crowns. Tolls ended in 2004.
"""
FAITHFUL = "The Halvern Bridge crosses the river Osk at Tarnby. Tolls ended in 2004."
FALSE_SENTENCE = "The bridge is 950 metres long."
PLANTED = f"The Halvern Bridge crosses the river Osk at Tarnby. {FALSE_SENTENCE} Tolls ended in 2004."


def pdf_of(*lines):
    """The smallest PDF that has text. Its table of offsets is left for the reader to rebuild."""
    text = "BT /F1 11 Tf 14 TL 40 700 Td " + " ".join(f"({line}) Tj T*" for line in lines) + " ET"
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents 4 0 R "
        "/Resources << /Font << /F1 5 0 R >> >> >>",
        f"<< /Length {len(text)} >>\nstream\n{text}\nendstream",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<< /Root 1 0 R /Size 6 >>\nstartxref\n0\n%%EOF\n".encode()
