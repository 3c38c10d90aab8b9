// The schedule's steps, worked out on demand as kernel/schedule.py defines them. All of it is BigInt but core numbers.
"use strict";
const schedule = (() => {
  const data = JSON.parse(document.getElementById("schedule").textContent);
  const copies = data.copies.map(([sizes, ...terms]) => {
    const [length, moved, bursts, stride] = bigInts(sizes);
    return { length, moved, bursts, stride, terms: terms.map(bigInts) };
  });
  const groups = data.groups.map(({ cores: [firstCore, cores], stepsPerCore, nests }) => ({
    firstCore,
    cores,
    stepsPerCore: BigInt(stepsPerCore),
    nests: nests.map((nest) => {
      const [firstSerial, ...serialStrides] = bigInts(nest.serial);
      return { counts: bigInts(nest.counts), firstSerial, serialStrides, copies: nest.copies.map((at) => copies[at]) };
    }),
  }));

  const dot = (strides, indices) => strides.reduce((sum, stride, loop) => sum + stride * indices[loop], 0n);
  const groupOf = (core) => groups.find((group) => core < group.firstCore + group.cores);

  // The loop indices of a serial, or null if the nest does not have it.
  function indicesOf(nest, serial) {
    let rest = serial - nest.firstSerial;
    if (rest < 0n) return null;
    const indices = nest.counts.map((count, loop) => {
      const index = count > 1n ? lesser(rest / nest.serialStrides[loop], count - 1n) : 0n;
      rest -= index * nest.serialStrides[loop];
      return index;
    });
    return rest ? null : indices;
  }

  function copiesAt(core, step) {
    const group = groupOf(core);
    const serial = BigInt(core - group.firstCore) * group.stepsPerCore + step;
    for (const nest of group.nests) {
      const indices = indicesOf(nest, serial);
      if (!indices) continue;
      return nest.copies.map((copy, at) => {
        const parts = copy.terms.map(([divisor, base, ...strides]) => floorDiv(base + dot(strides, indices), divisor));
        return { ...copy, name: data.operands[at], offset: parts.reduce((sum, part) => sum + part) };
      });
    }
  }

  // One copy for each operand, the store last. Its `action` is "load", "keep" or "store".
  function step(core, number) {
    const before = data.keepsInputs && number > 0n ? copiesAt(core, number - 1n) : null;
    return copiesAt(core, number).map((copy, at) => {
      const isKept = before && ["offset", "length", "bursts", "stride"].every((key) => before[at][key] === copy[key]);
      return { ...copy, action: at === data.operands.length - 1 ? "store" : isKept ? "keep" : "load" };
    });
  }

  function stepCount(core) {
    const group = groupOf(core);
    const inGroup = group.nests.reduce((sum, nest) => sum + nest.counts.reduce((all, count) => all * count, 1n), 0n);
    return lesser(group.stepsPerCore, inGroup - BigInt(core - group.firstCore) * group.stepsPerCore);
  }

  function* serialsReaching(distance, run, [loop, ...inner], serial) {
    if (!loop) {
      if (0n <= distance && distance < run) yield serial;
      return;
    }
    const reach = inner.reduce((sum, { stride, count }) => sum + stride * (count - 1n), run - 1n);
    const low = loop.stride ? greater(-floorDiv(reach - distance, loop.stride), 0n) : 0n;
    const high = loop.stride ? lesser(floorDiv(distance, loop.stride), loop.count - 1n) : loop.count - 1n;
    if (distance < 0n || distance > reach + loop.stride * (loop.count - 1n)) return;
    for (let index = low; index <= high; index++) {
      yield* serialsReaching(distance - index * loop.stride, run, inner, serial + index * loop.serialStride);
    }
  }

  // The steps that write an element of the output, in order. Each nest gives at most `most`.
  function writers(element, most) {
    const found = [];
    for (const group of groups) {
      for (const nest of group.nests) {
        const store = nest.copies.at(-1);
        const [, offset, ...strides] = store.terms[0];
        const loops = nest.counts.map((count, at) => ({ count, stride: strides[at], serialStride: nest.serialStrides[at] }));
        loops.push({ count: store.bursts, stride: store.stride, serialStride: 0n });
        loops.sort((one, other) => Number(other.stride - one.stride));
        let left = most;
        for (const serial of store.moved ? serialsReaching(element - offset, store.moved, loops, nest.firstSerial) : []) {
          found.push({ core: group.firstCore + Number(serial / group.stepsPerCore), step: serial % group.stepsPerCore });
          if (!--left) break;
        }
      }
    }
    return found.sort((one, other) => one.core - other.core || Number(one.step - other.step));
  }

  return { step, stepCount, writers };
})();
