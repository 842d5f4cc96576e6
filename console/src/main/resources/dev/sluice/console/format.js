const SI = d3.format(".3~s");

/** @param {number} amount */
export function bytes(amount) {
  return SI(Math.round(amount)).replace(/[a-z]?$/i, " $&B");
}

/** @param {number} amount */
export function count(amount) {
  return amount.toLocaleString("en");
}

/**
 * @param {number} amount
 * @param {string} noun
 */
export function counted(amount, noun) {
  return `${count(amount)} ${noun}${amount === 1 ? "" : "s"}`;
}

/**
 * @param {string} text
 * @param {number} most
 */
export function shortened(text, most) {
  return text.length > most ? `${text.slice(0, most - 1)}…` : text;
}
