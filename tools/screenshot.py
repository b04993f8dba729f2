"""Remake docs/check-screen.svg from the demo: python tools/screenshot.py"""

import asyncio
import re
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from nirfield.demo import Demo, build_demo
from nirfield.project import Project
from nirfield.tui.app import NirfieldApp
from nirfield.tui.station import Station

PICTURE = Path(__file__).parents[1] / "docs" / "check-screen.svg"
#: Fonts that readers have, so that the picture fetches none.
FONTS = "Menlo, DejaVu Sans Mono, Consolas"


async def check_screen(demo: Demo) -> str:
    """After each sample of the first exhibit, and then the genuine one again."""
    with Project(demo.project) as project, closing(Station(project, simulated_scan_s=0)) as station:
        app = NirfieldApp(station, demo=demo)
        async with app.run_test(size=(110, 36)) as pilot:
            genuine, checks = demo.exhibits[0].samples[0][0], project.checks.all()
            while len(checks) < 2 or checks[-1].sample != genuine:
                await pilot.press("enter")
                while len(project.checks.all()) == len(checks) or app.state.measuring:
                    await pilot.pause(0.1)
                await pilot.pause(0.3)
                checks = project.checks.all()
            await pilot.press("ctrl+b")
            await pilot.pause(0.3)
            return app.export_screenshot(simplify=True)


with TemporaryDirectory() as folder:
    svg = asyncio.run(check_screen(build_demo(Path(folder), first_only=True)))
PICTURE.write_text(re.sub(r"@font-face \{.*?\}", "", svg, flags=re.S).replace("Fira Code", FONTS), "utf-8")
