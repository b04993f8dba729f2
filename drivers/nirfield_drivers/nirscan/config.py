"""What a scan is to measure: up to five sections of wavelengths, and how often to repeat them."""

from dataclasses import dataclass, field

EXPOSURES_MS = (0.635, 1.27, 2.45, 5.08, 15.24, 30.48, 60.96)
GAINS = (1, 2, 4, 8, 16, 32, 64)
MAX_SECTIONS = 5
#: A unit adds up its 24-bit readings in 32 bits. With more, the brightest points wrap round unflagged.
MAX_REPEATS = 256
#: The model of any of TI's units. Their files hold none, and a unit must go by one name there and live.
TI_MODEL = "NIRscan"


@dataclass(frozen=True, kw_only=True)
class Section:
    hadamard: bool = False
    #: In columns of the mirror array.
    width: int = 6
    start_nm: int = 900
    end_nm: int = 1700
    points: int = 228
    exposure_ms: float = EXPOSURES_MS[0]

    def __str__(self) -> str:
        return (
            f"{'hadamard' if self.hadamard else 'column'} {self.start_nm}-{self.end_nm} nm, "
            f"width {self.width}, {self.points} points, {self.exposure_ms:g} ms"
        )


@dataclass(frozen=True)
class ScanConfig:
    sections: tuple[Section, ...]
    repeats: int = 6
    name: str = field(default="", compare=False)

    @property
    def shape(self) -> str:
        """The settings that change a spectrum's shape, as a model records them. Repeats only change noise."""
        return " + ".join(map(str, self.sections))

    @property
    def exposure_s(self) -> float:
        """No scan is shorter than this."""
        return self.repeats * sum(section.points * section.exposure_ms for section in self.sections) / 1000


COLUMN = ScanConfig((Section(),), name="Column 1")
HADAMARD = ScanConfig((Section(hadamard=True),), name="Hadamard 1")
