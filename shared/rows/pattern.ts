import { RE2JS, RE2JSException } from "re2js";
import { z } from "zod";
import { Automaton, type Instruction } from "./cells/automaton.ts";

const MAX_PATTERN_CHARACTERS = 10_000;
const MAX_INSTRUCTIONS = 20_000;
/** XML Schema's `[a-z-[aeiou]]`, which RE2 would take for something else. */
const CLASS_SUBTRACTION = /(?<!\\)\[[^[\]]+(?<!\\)-\[(?!:)[^[\]]+\]\]/;

const Steps = z.object({ op: z.number(), out: z.number(), arg: z.number(), matchRune: z.function() });
const Program = z.object({
  start: z.number(),
  inst: z.array(z.custom<Instruction>((instruction) => Steps.safeParse(instruction).success)),
});

/** Both ways match the whole value, in time that is linear in its length. */
export interface Pattern {
  test(text: string): boolean;
  /** For many values, as UTF-8. */
  automaton(): Automaton;
}

export function compilePattern(source: string): Pattern {
  const expression = parse(source);
  const { prog } = expression.re2();
  if (prog.numInst() > MAX_INSTRUCTIONS) throw refusal("it repeats too much; use smaller counts, or maxLength");
  return {
    test: (text) => expression.testExact(text),
    automaton() {
      const { inst, start } = Program.parse(prog);
      return new Automaton(inst, start);
    },
  };
}

function parse(source: string): RE2JS {
  if (source.length > MAX_PATTERN_CHARACTERS) throw refusal(`it has over ${MAX_PATTERN_CHARACTERS} characters`);
  if (CLASS_SUBTRACTION.test(source)) throw refusal("it subtracts one class from another; list what is left");
  try {
    return RE2JS.compile(RE2JS.translateRegExp(source));
  } catch (error) {
    if (!(error instanceof RE2JSException)) throw error;
    if (/\(\?<?[=!]|\\[1-9k]/.test(source)) {
      throw refusal("look-ahead, look-behind and back-references are not supported, since they can take very long");
    }
    throw refusal(error.message.replace("error parsing regexp: ", ""));
  }
}

function refusal(cause: string): Error {
  return new Error(`The pattern cannot be used: ${cause}.`);
}
