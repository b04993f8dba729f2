"""Stand-ins: bands near the textbook positions of C-H, N-H and O-H, with invented heights and widths."""

from nirfield_simulators.optics.bands import Band, Substance

FAT = Substance(
    Band(930, 14, 0.012),
    Band(1040, 25, 0.006),
    Band(1165, 18, 0.05),
    Band(1210, 19, 0.16),
    Band(1392, 16, 0.09),
    Band(1420, 35, 0.07),
    Band(1725, 20, 0.9),
    Band(1762, 18, 0.6),
    Band(1830, 70, 0.25),
    Band(2140, 50, 0.25),
    Band(2308, 20, 3.5),
    Band(2350, 22, 2.8),
    Band(2440, 60, 2.2),
)
PROTEIN = Substance(
    Band(910, 16, 0.01),
    Band(1020, 25, 0.025),
    Band(1187, 25, 0.14),
    Band(1505, 45, 1.1),
    Band(1692, 18, 0.6),
    Band(1738, 22, 0.55),
    Band(2055, 28, 2.6),
    Band(2175, 40, 2.5),
    Band(2300, 50, 2.6),
)
LACTOSE = Substance(
    Band(990, 35, 0.025),
    Band(1200, 35, 0.11),
    Band(1445, 30, 0.7),
    Band(1560, 60, 1.2),
    Band(1740, 60, 0.7),
    Band(2095, 55, 3.0),
    Band(2275, 30, 2.8),
    Band(2450, 80, 3.5),
)
UREA = Substance(
    Band(1000, 20, 0.05),
    Band(1465, 18, 2.2),
    Band(1495, 18, 2.0),
    Band(1525, 22, 1.4),
    Band(1980, 22, 7.0),
    Band(2035, 25, 4.5),
    Band(2200, 30, 3.0),
)
