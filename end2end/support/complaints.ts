// What the browser complains of: console errors, uncaught exceptions and CSP violations.

import type { BrowserContext } from "@playwright/test";

/** What Chromium itself logs while a hub is away. No page can prevent it. */
export const HUB_AWAY = /WebSocket connection to|net::ERR_/;

export class Complaints {
  private readonly heard: string[] = [];
  private readonly allowed: RegExp[] = [];

  async listen(context: BrowserContext): Promise<void> {
    context.on("weberror", (error) => this.heard.push(String(error.error())));
    context.on("console", (message) => {
      if (message.type() === "error") {
        this.heard.push(`${message.text()} (${message.location().url})`);
      }
    });
    await context.addInitScript(() => {
      addEventListener("securitypolicyviolation", (event) => {
        console.error(`CSP violation: ${event.violatedDirective} ${event.blockedURI}`);
      });
    });
  }

  /** Excuses what a test provokes on purpose. */
  allow(pattern: RegExp): void {
    this.allowed.push(pattern);
  }

  unexcused(): string[] {
    return this.heard.filter((text) => !this.allowed.some((pattern) => pattern.test(text)));
  }
}
