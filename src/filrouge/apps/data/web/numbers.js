// Figures in full, or with ≈ where they are not. `report.figure` has the same rules.

import { lang } from "../../lib/language.js";

const DOUBLE_DIGITS = 15;
const DECIMALS = 6;
const ROUNDED_DIGITS = 7;

/**
 * `groupedFrom` is the least value that gets separators. A `computed` one, such as a mean, is
 * rounded if it has many decimals.
 */
export function written(value, { groupedFrom = 1000, computed = false } = {}) {
  // A number too long for a double comes as its text: an integer in full, or with an exponent.
  const isLong = typeof value === "string" && /^-?\d(\.\d+)?e\+\d+$/.test(value);
  if (typeof value !== "number" && !isLong) return String(value ?? "");
  const [number, size] = [Number(value), Math.abs(value)];
  const useGrouping = size >= groupedFrom;
  if (Number.isSafeInteger(number)) return number.toLocaleString(lang, { useGrouping });
  const full = Number(number.toPrecision(DOUBLE_DIGITS));
  const fewer = Math.max(ROUNDED_DIGITS, Math.floor(Math.log10(size)) + 3);
  const rounds = computed && Number(full.toFixed(DECIMALS)) !== full;
  const digits = Math.min(rounds ? fewer : DOUBLE_DIGITS, DOUBLE_DIGITS);
  const notation = size < 1e-9 || size >= 1e15 ? "scientific" : "standard";
  const isExact = Number(number.toPrecision(digits)) === number && size < 1e15;
  const options = { useGrouping, notation, maximumSignificantDigits: digits };
  return (isExact ? "" : "≈") + number.toLocaleString(lang, options);
}
