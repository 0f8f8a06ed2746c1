// Prints what the session makes of a folder. The tests of the limits run it in a process with little memory.
import { filesAt, scannedSession } from '../sessions';
import { faultsWith } from './exercise';

const files = filesAt(process.argv[2]);
const { problems } = (await scannedSession(files)).overview();
const faults = problems.some(({ code }) => code === 'limit') ? [] : await faultsWith(files);
console.log(JSON.stringify({ problems: problems.map(({ message }) => message), faults }));
