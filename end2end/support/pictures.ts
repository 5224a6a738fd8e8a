// Real image files, made on the spot.

import { randomBytes } from "node:crypto";
import { crc32, deflateSync } from "node:zlib";
import type { Page } from "@playwright/test";

export interface Picture {
  name: string;
  mimeType: string;
  buffer: Buffer;
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

function chunk(type: string, ...data: Buffer[]): Buffer {
  const body = Buffer.concat([Buffer.from(type), ...data]);
  return Buffer.concat([uint32(body.length - 4), body, uint32(crc32(body))]);
}

/** Noise, which does not compress: the file has three bytes for each pixel. */
export function png(name = "screen.png", width = 48, height = 32): Picture {
  const stride = 1 + width * 3;
  const rows = randomBytes(stride * height);
  for (let row = 0; row < height; row++) rows[row * stride] = 0;
  const buffer = Buffer.concat([
    Buffer.from("89504e470d0a1a0a", "hex"),
    chunk("IHDR", uint32(width), uint32(height), Buffer.from([8, 2, 0, 0, 0])),
    chunk("IDAT", deflateSync(rows, { level: 0 })),
    chunk("IEND"),
  ]);
  return { name, mimeType: "image/png", buffer };
}

/** An image from the browser's own encoder. */
export async function encoded(page: Page, mimeType: string, name: string): Promise<Picture> {
  const url = await page.evaluate((type) => {
    const canvas = document.createElement("canvas");
    canvas.getContext("2d")?.fillRect(10, 10, 80, 40);
    return canvas.toDataURL(type);
  }, mimeType);
  return { name, mimeType, buffer: Buffer.from(url.split(",")[1], "base64") };
}

/** The type that an image's first bytes declare. */
export function sniff(bytes: Buffer): string | undefined {
  const head = bytes.toString("latin1", 0, 12);
  const marks = { png: "\x89PNG", jpeg: "\xff\xd8\xff", gif: "GIF8", webp: "WEBP" };
  const found = Object.entries(marks).find(([, mark]) => head.includes(mark));
  return found && `image/${found[0]}`;
}

/** The longer side of an image, as the browser decodes it. */
export function longSide(page: Page, base64: string): Promise<number> {
  return page.evaluate(async (data) => {
    const bytes = Uint8Array.from(atob(data), (char) => char.charCodeAt(0));
    const { width, height } = await createImageBitmap(new Blob([bytes]));
    return Math.max(width, height);
  }, base64);
}

/** Gives the page a file by pasting or dropping it. */
export async function transfer(page: Page, how: "paste" | "drop", file: Picture): Promise<void> {
  const given = { how, name: file.name, type: file.mimeType, bytes: [...file.buffer] };
  await page.locator(".composer textarea").evaluate((box, { how, name, type, bytes }) => {
    const data = new DataTransfer();
    data.items.add(new File([new Uint8Array(bytes)], name, { type }));
    const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
    box.dispatchEvent(how === "paste" ? new ClipboardEvent(how, init) : new DragEvent(how, init));
  }, given);
}
