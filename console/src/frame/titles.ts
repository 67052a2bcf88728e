/** A title in two parts. Where room is short, `shared` gives way first. */
export interface SplitTitle {
  shared: string;
  own: string;
  /** Another session has the very same title. */
  hasTwin: boolean;
}

/** A shorter common start leaves room for what follows it. */
const LONG_START = 14;
const LONG_WORD = 12;

function commonLength(left: string, right: string): number {
  let length = 0;
  while (length < left.length && left[length] === right[length]) length++;
  return length;
}

/** Splits a title before the word at which it first differs from the most similar of `others`. */
export function splitTitle(title: string, others: string[]): SplitTitle {
  const different = others.filter((other) => other !== title);
  const common = Math.max(0, ...different.map((other) => commonLength(title, other)));
  const start = title.slice(0, common);
  const word = start.lastIndexOf(" ") + 1;
  // Inside a long word, such as a path, the split is a few characters before the difference.
  const nearby = [...start].slice(0, -LONG_WORD / 2).join("").length;
  const at = common < LONG_START ? 0 : common - word > LONG_WORD ? nearby : word;
  return {
    shared: title.slice(0, at),
    own: title.slice(at),
    hasTwin: different.length < others.length,
  };
}
