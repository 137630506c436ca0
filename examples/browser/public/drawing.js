// Draws a filter's bitmap. A block is eight rows of 64 bits, and a key has one bit in each row.

export const BLOCK_BITS = 512;
const ROW_BITS = 64;
const ROWS = BLOCK_BITS / ROW_BITS;
const CANVAS_WIDTH = 1024;

/**
 * Redis's GETBIT.
 * @param {Uint8Array} bitmap
 * @param {number} offset
 * @returns {boolean}
 */
export function isSet(bitmap, offset) {
  return (bitmap[offset >> 3] & (0x80 >> (offset & 7))) !== 0;
}

/**
 * Draws `blocks` of the bitmap, `across` in a row, with the bits at `lit` marked.
 * @param {HTMLCanvasElement} canvas
 * @param {{ bitmap: Uint8Array, blocks: number[], across: number, lit: number[] }} view
 * @returns {void}
 */
export function drawBlocks(canvas, { bitmap, blocks, across, lit }) {
  const gap = across > 1 ? 2 : 0;
  const cell = Math.floor(CANVAS_WIDTH / (across * ROW_BITS));
  const margin = 8;
  canvas.width = (across * (ROW_BITS + gap) - gap) * cell + 2 * margin;
  canvas.height = (Math.ceil(blocks.length / across) * (ROWS + gap) - gap) * cell + 2 * margin;
  const pen = canvas.getContext("2d");
  if (!pen) return;
  const style = getComputedStyle(canvas);
  const [clear, set, hit, miss] = ["--clear", "--set", "--hit", "--miss"].map((name) =>
    style.getPropertyValue(name),
  );

  /** @type {(place: number, bit: number) => [number, number]} */
  const corner = (place, bit) => [
    margin + ((place % across) * (ROW_BITS + gap) + (bit % ROW_BITS)) * cell,
    margin + (Math.floor(place / across) * (ROWS + gap) + Math.floor(bit / ROW_BITS)) * cell,
  ];
  const side = cell - Math.ceil(cell / 8);
  blocks.forEach((block, place) => {
    for (let bit = 0; bit < BLOCK_BITS; bit++) {
      pen.fillStyle = isSet(bitmap, block * BLOCK_BITS + bit) ? set : clear;
      pen.fillRect(...corner(place, bit), side, side);
    }
  });

  // Squares and rings, so that the two marks differ in more than colour.
  [pen.fillStyle, pen.strokeStyle, pen.lineWidth] = [hit, miss, 4];
  const radius = Math.max(side / 2 + 1, 5);
  for (const offset of lit) {
    const place = blocks.indexOf(Math.floor(offset / BLOCK_BITS));
    if (place < 0) continue;
    const [x, y] = corner(place, offset % BLOCK_BITS).map((edge) => edge + side / 2);
    if (isSet(bitmap, offset)) {
      pen.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
    } else {
      pen.beginPath();
      pen.arc(x, y, radius, 0, 2 * Math.PI);
      pen.stroke();
    }
  }
}
