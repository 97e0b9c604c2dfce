// The paired tests of bench/stats/paired.py, to the same digits.

const RESAMPLES = 9999;

/** The signs that `numpy.random.default_rng(0).choice((-1, 1))` draws: the top bit of each half of PCG64's output. */
class Signs {
  static MULTIPLIER = 0x2360ed051fc65da44385df649fccf645n;
  static INCREMENT = 0x418ddadb3af71a82588133bc447873a9n;
  state = 0x1aa1b5345996452d09585eb7a69561e3n;
  spare = 0;

  next() {
    const spare = this.spare;
    this.spare = 0;
    if (spare) return spare;
    this.state = BigInt.asUintN(128, this.state * Signs.MULTIPLIER + Signs.INCREMENT);
    const folded = (this.state >> 64n) ^ BigInt.asUintN(64, this.state);
    const rotation = this.state >> 122n;
    const sign = (bit) => ((folded >> ((bit + rotation) & 63n)) & 1n ? 1 : -1);
    this.spare = sign(63n);
    return sign(31n);
  }
}

/** The exact two-sided p-value, from the tasks that only one of two runs got right. */
function mcnemar(onlyFirst, onlySecond) {
  const flips = onlyFirst + onlySecond;
  let logChance = -flips * Math.LN2;
  let tail = 0;
  for (let count = 0; count <= Math.min(onlyFirst, onlySecond); count++) {
    tail += Math.exp(logChance);
    logChance += Math.log((flips - count) / (count + 1));
  }
  return Math.min(1, 2 * tail);
}

/** A two-sided p-value that flips whole clusters, each given as its net difference. */
async function signFlip(differences) {
  const values = differences.filter(Boolean);
  const observed = Math.abs(sum(values)) - 1e-9;
  const signs = new Signs();
  let [extreme, rested] = [0, performance.now()];
  for (let resample = 0; resample < RESAMPLES; resample++) {
    let total = 0;
    for (const value of values) total += value * signs.next();
    extreme += Math.abs(total) >= observed;
    if (performance.now() - rested > 50) {
      await new Promise((resolve) => setTimeout(resolve)); // so that the page still responds
      rested = performance.now();
    }
  }
  return (extreme + 1) / (RESAMPLES + 1);
}

/** For each task's difference: exact where all flips are whole, as with one sample a task. */
async function pairedPValue(differences) {
  const count = (value) => differences.filter((difference) => difference === value).length;
  return differences.every(Number.isInteger) ? mcnemar(count(-1), count(1)) : signFlip(differences);
}
