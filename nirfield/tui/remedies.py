"""What to do about an error, in the terminal UI's keys."""

from nirfield import errors

REMEDIES: dict[type[Exception], str] = {
    errors.AlreadyMeasured: "Give another sample its own id, or set Repeat to yes to add a triplicate.",
    errors.NoSampleList: "Type a sample's id, or import a list with Ctrl+O.",
    errors.OtherReference: "Choose that one with Ctrl+R.",
    errors.Contradiction: "Correct the file, or the sample on F4.",
    errors.SheetOfFiles: "A sample list needs the column 'sample'.",
    errors.NoInstrument: "Choose one with Ctrl+D.",
    errors.StillMeasuring: "Finish it, or stop it with Esc.",
}
