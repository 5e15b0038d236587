// Node's side of the Generators benchmark. Prints its time in nanoseconds.
'use strict';
const size = 1_000_000;

function check(expected, actual) {
  if (actual !== expected) throw new Error(`Expected ${expected} but got ${actual}`);
}

async function nanosForGenerators() {
  const start = process.hrtime.bigint();
  let alive = 0;
  async function* counter() {
    alive++;
    try {
      for (let count = 0; ; count++) yield count;
    } finally {
      alive--;
    }
  }

  const counters = [];
  for (let i = 0; i < size; i++) {
    const each = counter();
    await each.next();
    counters.push(each);
  }
  check(size, alive);

  const expected = new Int32Array(size);
  let random = 1;
  for (let i = 0; i < size * 10; i++) {
    random ^= random << 13;
    random ^= random >>> 17;
    random ^= random << 5;
    const chosen = (random >>> 2) % size;
    const { value } = await counters[chosen].next();
    check(++expected[chosen], value);
  }

  while (counters.length > 0) await counters.pop().return();
  check(0, alive);
  return Number(process.hrtime.bigint() - start);
}

nanosForGenerators().then(console.log);
