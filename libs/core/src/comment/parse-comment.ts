import {
  COMMAND_NAMES,
  DEFAULT_COMMENT_RULES,
  type CommandName,
  type GrammarOptions,
  type ParsedComment,
} from '../command.js';
import { UserError } from '../errors.js';
import { closestWord, didYouMean } from '../suggest.js';
import { parseCommandFlags } from './command-flags.js';
import { commandHelp, generalHelp, usageLine } from './help-text.js';
import { inlineCode, inlineCodeList } from './inline-code.js';
import { INVISIBLE, plainPunctuation } from './plain-punctuation.js';
import { splitWords } from './shell-words.js';

const DEFAULT_EXECUTABLE_NAME = 'atlantis';

const PRODUCT_NAMES = [DEFAULT_EXECUTABLE_NAME, 'planlock'];
const ENGINE_NAMES = ['terraform', 'tofu'];
const HELP_WORDS = ['help', '-h', '--help'];
const COMMAND_WORDS = new Set([...COMMAND_NAMES, ...HELP_WORDS]);
const MAX_LENGTH = 8192;

const invalid = (text: string): ParsedComment => ({ kind: 'invalid', text });

function withoutBackticks(text: string): string {
  let [start, end] = [0, text.length];
  while (text[start] === '`') start++;
  while (end > start && text[end - 1] === '`') end--;
  return text.slice(start, end);
}

/** A server with a name of its own answers to nothing else, so two can share a repository. */
function recognise(line: string, options: GrammarOptions): 'addressed' | 'mistyped' | 'prose' {
  const [first = '', second = ''] = line.toLowerCase().split(/\s+/, 2);
  const ownName = options.executableName.toLowerCase();
  if (first === ownName || first === `@${options.botUser.toLowerCase()}`) return 'addressed';
  if (ownName !== DEFAULT_EXECUTABLE_NAME) return 'prose';
  if (PRODUCT_NAMES.includes(first)) return 'addressed';
  if (!COMMAND_WORDS.has(second)) return 'prose';
  if (first === 'run') return 'addressed';
  const isTypo = closestWord(first, PRODUCT_NAMES) !== undefined && !first.startsWith('@');
  return isTypo || ENGINE_NAMES.includes(first) ? 'mistyped' : 'prose';
}

function refuseCommand(word: string, { allowedCommands }: GrammarOptions): ParsedComment {
  const available = [...allowedCommands, 'help'];
  const choices = `The commands here are ${inlineCodeList(available)}.`;
  if (word === 'approve_policies') {
    return invalid(
      `\`${word}\` needs a server with \`--enable-policy-checks\`, whose \`--allow-commands\` lists it. ${choices}`,
    );
  }
  if (COMMAND_WORDS.has(word)) {
    return invalid(`This server's \`--allow-commands\` leaves out \`${word}\`. ${choices}`);
  }
  return invalid(`${inlineCode(word)} is not a command. ${didYouMean(word, available, choices)}`);
}

function parseCommand(name: CommandName, words: string[], options: GrammarOptions): ParsedComment {
  const { executableName, rules = DEFAULT_COMMENT_RULES } = options;
  try {
    const command = parseCommandFlags(name, words, rules);
    if (command === 'help') return { kind: 'help', text: commandHelp(name, executableName) };
    return { kind: 'command', command };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return invalid(`${error.message}\n\n${usageLine(name, executableName)}`);
  }
}

export function parseComment(body: string, options: GrammarOptions): ParsedComment {
  const line = withoutBackticks(body.replaceAll(INVISIBLE, '').trim());
  if (/[\r\n]/.test(line.trimEnd())) return { kind: 'ignored' };

  const recognised = recognise(line.trim(), options);
  if (recognised === 'prose') return { kind: 'ignored' };
  if (recognised === 'mistyped') {
    return invalid(`Did you mean to start that comment with \`${options.executableName}\`?`);
  }
  if (line.length > MAX_LENGTH) return invalid(`A command may have ${MAX_LENGTH} characters.`);

  let words: string[];
  try {
    words = splitWords(plainPunctuation(line));
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return invalid(error.message);
  }
  const word = words[1]?.toLowerCase() ?? 'help';
  if (HELP_WORDS.includes(word)) return { kind: 'help', text: generalHelp(options) };
  const name = options.allowedCommands.find((allowed) => allowed === word);
  if (name === undefined) return refuseCommand(word, options);
  return parseCommand(name, words.slice(2), options);
}
