import { limitDepth, TemplateError } from "./errors";
import { readCharacter, readNumber, readString } from "./literals";
import type { Command, Pipeline, Term } from "./syntax";
import type { Token } from "./tokens";

const KEYWORDS = new Set("block break continue define else end if range template with".split(" "));

export interface Names {
  /** In scope at this point. The parser adds those that the pipeline declares. */
  variables: string[];
  functions: Set<string>;
}

class PipelineParser {
  private position = 0;

  constructor(
    private readonly tokens: readonly Token[],
    private readonly names: Names,
  ) {}

  whole(mostVariables: number): Pipeline {
    const pipeline = this.pipeline(0, mostVariables);
    if (this.peek()) throw this.unexpected();
    return pipeline;
  }

  private pipeline(depth: number, mostVariables: number): Pipeline {
    limitDepth(depth);
    const declaration = this.declaration(mostVariables);
    const commands: Command[] = [];
    while (this.peek() && this.peek()?.text !== ")") commands.push(this.command(depth));
    if (commands.length === 0) throw new TemplateError("a value is missing");
    if (commands.slice(1).some(({ head }) => ["constant", "nil", "dot"].includes(head.type)))
      throw new TemplateError("only a function can follow |");
    return { ...declaration, commands };
  }

  private declaration(most: number): Omit<Pipeline, "commands"> {
    const variables: string[] = [];
    for (let name = this.peek(); name?.type === "variable"; name = this.peek()) {
      const mark = this.peek(1)?.text ?? "";
      if (![":=", "=", ","].includes(mark)) break;
      this.position += 2;
      variables.push(name.text);
      this.names.variables.push(name.text);
      if (mark !== ",") return { variables, assigns: mark === "=" };
      if (variables.length >= most || this.peek()?.type !== "variable")
        throw new TemplateError("too many variables are declared");
    }
    return { variables, assigns: false };
  }

  private command(depth: number): Command {
    const head = this.operand(depth);
    const operands: Term[] = [];
    for (let next = this.peek(); next && next.text !== ")" && !this.skip("|"); next = this.peek()) {
      if (!next.afterSpace) throw this.unexpected();
      operands.push(this.operand(depth));
    }
    return { head, operands };
  }

  private operand(depth: number): Term {
    const term = this.term(depth);
    const names = term.type === "fields" ? term.names : [];
    for (let next = this.peek(); next?.type === "field" && !next.afterSpace; next = this.peek()) {
      if (next.text === "." || ["constant", "nil", "dot"].includes(term.type)) throw this.unexpected();
      names.push(next.text.slice(1));
      this.position++;
    }
    return term.type === "fields" || names.length === 0 ? term : { type: "fields", of: term, names };
  }

  private term(depth: number): Term {
    if (this.skip("(")) {
      const pipeline = this.pipeline(depth + 1, 1);
      if (!this.skip(")")) throw new TemplateError("a parenthesis is not closed");
      return { type: "pipeline", pipeline };
    }
    const token = this.peek();
    if (!token || token.type === "mark" || KEYWORDS.has(token.text)) throw this.unexpected();
    this.position++;
    const { text } = token;
    switch (token.type) {
      case "string":
        return { type: "constant", value: readString(text) };
      case "number":
        return { type: "constant", value: readNumber(text) };
      case "character":
        return { type: "constant", value: readCharacter(text) };
      case "field":
        return text === "."
          ? { type: "dot" }
          : { type: "fields", of: { type: "dot" }, names: [text.slice(1)] };
      case "variable":
        if (!this.names.variables.includes(text)) throw new TemplateError(`${text} is not declared`);
        return { type: "variable", name: text };
      case "word":
        if (text === "nil") return { type: "nil" };
        if (text === "true" || text === "false") return { type: "constant", value: text === "true" };
        this.names.functions.add(text);
        return { type: "function", name: text };
    }
  }

  private peek(ahead = 0): Token | undefined {
    return this.tokens[this.position + ahead];
  }

  private skip(mark: string): boolean {
    const found = this.peek()?.text === mark;
    if (found) this.position++;
    return found;
  }

  private unexpected(): TemplateError {
    return new TemplateError(`${this.peek()?.text ?? "}}"} is not expected there`);
  }
}

export function parsePipeline(tokens: readonly Token[], names: Names, mostVariables = 1): Pipeline {
  return new PipelineParser(tokens, names).whole(mostVariables);
}
