"""What to do about an error, in the terminal UI's keys."""

from nirfield import errors

REMEDIES: dict[type[Exception], str] = {
    errors.AlreadyMeasured: "Give another sample its own id, or set Repeat to yes to add a triplicate.",
    errors.NoSampleList: "Type a sample's id, or import a list with Ctrl+O.",
    errors.OtherReference: "Choose that one with Ctrl+R.",
    errors.Contradiction: "Correct the file, or set Values to replace; the old ones stay on record.",
    errors.IdsInUse: "Set Same id to replicates if that is right, or to separate for ids of their own.",
    errors.SheetOfFiles: "Import their folder, with this table as the Id sheet.",
    errors.NoInstrument: "Choose one with Ctrl+D.",
    errors.StillMeasuring: "Finish it, or stop it with Esc.",
}
