// Keeps stdout for the probe's JSON lines alone.

import type { Reporter, TestCase, TestError, TestResult } from "@playwright/test/reporter";

export default class Lines implements Reporter {
  onStdOut(chunk: string | Buffer) {
    process.stdout.write(chunk);
  }

  onError({ message }: TestError) {
    process.stderr.write(`${message}\n`);
  }

  onTestEnd(_test: TestCase, { errors }: TestResult) {
    for (const error of errors) this.onError(error);
  }
}
