import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { tensorglass } from '../support/command';
import { openDialog, runDialog } from '../support/convert';
import { expect, test } from '../support/page';
import { open } from '../support/views';

const MODEL = fileURLToPath(new URL('../corpus/families/gemma3/model', import.meta.url));
const TEMPLATE = '{% for m in messages %}\n{{ m.content }}\n{% endfor %}';

test('the dialog plans a quantized GGUF, and writes what the command does', async ({ page }, info) => {
  await open(page, [MODEL]);
  const dialog = await openDialog(page, 'gguf');
  await dialog.getByRole('combobox', { name: 'Quantize' }).selectOption('q4_k_m');
  await dialog.getByRole('textbox', { name: 'Chat template' }).fill(TEMPLATE);
  await expect(dialog).toContainText('The vision tower is left out');
  await expect(dialog).toContainText(/attn_q becomes q5_0 \(6 tensors, 16.9 kB, error about 4.\d%\)/);
  await expect(dialog).toContainText('The chat template is replaced');
  const [path] = await runDialog(page, info.outputPath('page'));

  const out = info.outputPath('command.gguf');
  await tensorglass(['convert', MODEL, '--quantize', 'q4_k_m', '--chat-template', TEMPLATE, '--out', out]);
  expect(readFileSync(path).equals(readFileSync(out))).toBe(true);
});
