// Answers that say why there is no answer, in the shape that Python gives its own.

export const failed = (code, message, verdict = "error") => ({ verdict, failed: true, errors: [{ code, message }] });
export const cancelled = () => failed("cancelled", "cancelled", "cancelled");
