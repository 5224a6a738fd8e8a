// The image that the person attaches.

import assert from "node:assert/strict";

/** A red PNG of 3 by 2 pixels. */
export const SKETCH = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAMAAAACCAIAAAASFvFNAAAAEElEQVR4nGP4z8AAQQxwFgBB0gX7h/C5SAAAAABJRU5ErkJggg==",
  "base64",
);

/** Compares the PNG signature and the size, since the hub may encode the pixels anew. */
export function assertIsSketch(image: Buffer): void {
  assert.deepEqual(image.subarray(0, 24), SKETCH.subarray(0, 24));
}

/** The file that a delivered message tells the agent to open. */
export function imagePathIn(text: string): string {
  const path = /\/[^\s"'`]+\.png/.exec(text)?.[0];
  assert.ok(path, `No image file is named in: ${text}`);
  return path;
}
