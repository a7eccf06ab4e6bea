from .pages import ROOT, files

for name, text in files().items():
    (ROOT / name).parent.mkdir(exist_ok=True)
    (ROOT / name).write_text(text, "utf-8")
