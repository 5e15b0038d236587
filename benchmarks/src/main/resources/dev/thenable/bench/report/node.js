// Node's side of the JMH class named by the first argument, at the size given by the second. Prints its score,
// in that class's unit.
'use strict';
const [work, size] = [process.argv[1], Number(process.argv[2])];
const OPERATIONS = 1_000_000;

function check(expected, actual) {
  if (actual !== expected) throw new Error(`Expected ${expected} but got ${actual}`);
}

async function chain(step) {
  let start;
  let tail = new Promise(resolve => (start = resolve));
  for (let i = 0; i < size; i++) tail = tail.then(step);
  start(0);
  check(size, await tail);
}

const next = n => n + 1;
const promiseOfNext = n => Promise.resolve(n + 1);

const rounds = {
  MapStep: () => chain(next),
  ThenStep: () => chain(promiseOfNext),
  async Gather() {
    const resolvers = [];
    const promises = [];
    for (let i = 0; i < size; i++) promises.push(new Promise(resolve => resolvers.push(resolve)));
    const all = Promise.all(promises);
    resolvers.forEach((resolve, i) => resolve(i));
    (await all).forEach((value, i) => check(i, value));
  },
  async AwaitSettled() {
    const one = Promise.resolve(1);
    let sum = 0;
    for (let i = 0; i < size; i++) sum += await one;
    check(size, sum);
  },
};
rounds.ThreadlessSettled = rounds.AwaitSettled;

async function millisForGenerators() {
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
  return Number(process.hrtime.bigint() - start) / 1e6;
}

async function nanosPerOperation(seconds) {
  const start = process.hrtime.bigint();
  let done = 0;
  let nanos;
  do {
    for (let i = 0; i < OPERATIONS; i += size) await rounds[work]();
    done += OPERATIONS;
    nanos = Number(process.hrtime.bigint() - start);
  } while (nanos < seconds * 1e9);
  return nanos / done;
}

const score = work === 'Generators' ? millisForGenerators() : nanosPerOperation(1).then(() => nanosPerOperation(1));
score.then(console.log);
