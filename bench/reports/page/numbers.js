// Numbers, written to the same digits as in the other reports.

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const mean = (numbers) => sum(numbers) / numbers.length;

/** As Python does, an exact half goes to the even digit: 6.25 is 6.2, where toFixed gives 6.3. */
function fixed(number, places) {
  const isHalf = Math.abs(number * 2 ** (places + 1)) % 2 === 1;
  return (isHalf ? (2 * Math.round((number * 10 ** places) / 2)) / 10 ** places : number).toFixed(places);
}

const percent = (rate) => (rate == null ? "" : fixed(100 * rate, 1));
const whole = (number) => (number == null ? "" : Number(fixed(number, 0)).toLocaleString("en"));
const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
const pValue = (p) => (p < 1e-300 ? "< 1e-300" : p < 1e-4 ? p.toExponential(2) : String(Number(p.toPrecision(3))));
