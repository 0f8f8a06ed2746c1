#!/usr/bin/env node
import { runProgram } from './program';

// `tensorglass ls … | head` is no failure.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', ({ code, message }: NodeJS.ErrnoException) => {
    if (code === 'EPIPE') return;
    if (stream === process.stdout) console.error(`tensorglass: the output could not be written (${message}).`);
    process.exit(2);
  });
}

process.exitCode = await runProgram(process.argv.slice(2));
