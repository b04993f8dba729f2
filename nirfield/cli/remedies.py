"""What to do about an error, in the command line's options."""

from nirfield import errors

REMEDIES: dict[type[Exception], str] = {
    errors.AlreadyMeasured: "Give another sample its own id, or pass --again to add a triplicate to it.",
    errors.AlreadyJudged: "Pass --again to check them anew.",
    errors.NoSampleList: "Name a sample, or import a list with `nirfield import`.",
    errors.OtherReference: "Choose that one with --reference.",
    errors.Contradiction: "Pass --force to take the new values; the old ones stay on record.",
    errors.IdsInUse: "Pass --same-id replicates if that is right, or --same-id separate to give the new "
    "scans ids of their own.",
    errors.SheetOfFiles: "Give it as --sample-sheet.",
    errors.NoInstrument: "Plug one in, or name one with --device, such as nirscan:COM3 for a serial port "
    "or sim:nir-m-r2 for a simulator.",
    errors.SeveralInstruments: "Choose one with --device.",
    errors.FailedInstrumentCheck: "Run `nirfield scan --check-instrument`, or pass --override REASON.",
    errors.NeedsOperator: "Leave out --yes.",
    errors.NeedsReference: "Run once without --yes, or pass --reference factory if the instrument has one.",
}
