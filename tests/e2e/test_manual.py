"""The examples at the top of the pages on grids work, and give the pictures below them."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

DOCS = Path(__file__).resolve().parents[2] / "docs"


@pytest.mark.parametrize("page", ["map.md", "volumes.md"])
def test_the_examples_make_the_pictures(shared, folder, page):
    text = (DOCS / page).read_text().partition("\n## ")[0]
    script = "\n".join(re.findall(r"^    (.*)", text, re.MULTILINE))
    environment = os.environ | {"GPUD_SOCKET": str(shared.socket)}
    subprocess.run(["bash", "-ec", script], cwd=folder, env=environment, check=True)
    names = re.findall(r"pictures/(\w+\.png)", text)
    assert len(names) == 3
    for name in names:
        made, shown = (
            np.asarray(Image.open(at / name), float) for at in (folder, DOCS / "pictures")
        )
        assert np.abs(made - shown).mean() < 1, name
