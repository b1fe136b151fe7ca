// The reader's locale. A formatter is slow to make, so each is made once, at its first use.

function cached<Options, Formatter>(make: (options: Options) => Formatter) {
  const made = new Map<string, Formatter>();
  return (options: Options) => {
    const key = JSON.stringify(options);
    const formatter = made.get(key) ?? make(options);
    made.set(key, formatter);
    return formatter;
  };
}

export const numberFormat = cached(
  (options: Intl.NumberFormatOptions) => new Intl.NumberFormat(undefined, options),
);

export const dateFormat = cached(
  (options: Intl.DateTimeFormatOptions) => new Intl.DateTimeFormat(undefined, options),
);
