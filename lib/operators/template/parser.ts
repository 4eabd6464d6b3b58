import { limitDepth, limitLength, TemplateError } from "./errors";
import { readString } from "./literals";
import { type Names, parsePipeline } from "./pipeline-parser";
import type { Block, Statement, Template } from "./syntax";
import { type Segment, type Token, tokenize } from "./tokens";

interface Place {
  depth: number;
  inRange: boolean;
  names: Names;
}

/** A run of statements, and the `{{ else }}` or `{{ end }}` that stopped it. */
interface Run {
  statements: Statement[];
  stop?: Token[];
}

function isBlank(statements: Statement[]): boolean {
  return statements.every((statement) => statement.type === "text" && statement.text.trim() === "");
}

function expectEnd(stop: Token[] | undefined): void {
  if (stop?.length !== 1 || stop[0]?.text !== "end") throw new TemplateError("{{ end }} is missing");
}

function nameOf(token: Token | undefined): string {
  if (token?.type !== "string") throw new TemplateError("a template's name must be in quotes");
  return readString(token.text);
}

class Parser {
  readonly definitions = new Map<string, Statement[]>();
  readonly functions = new Set<string>();
  private position = 0;

  constructor(private readonly segments: readonly Segment[]) {}

  /** The top level, or the inside of a definition: neither sees the variables around it. */
  fresh(depth: number): Run {
    return this.run({ depth, inRange: false, names: { variables: ["$"], functions: this.functions } });
  }

  private run(place: Place): Run {
    limitDepth(place.depth);
    const statements: Statement[] = [];
    for (let segment = this.next(); segment !== undefined; segment = this.next()) {
      if (typeof segment === "string") statements.push({ type: "text", text: segment });
      else if (["else", "end"].includes(segment[0]?.text ?? "")) return { statements, stop: segment };
      else if (segment[0]?.text === "define" && segment.length === 2 && place.depth === 0)
        this.define(nameOf(segment[1]), place);
      else statements.push(this.statement(segment, place));
    }
    return { statements };
  }

  private statement(tokens: Token[], place: Place): Statement {
    const [first, ...rest] = tokens;
    const keyword = first?.text;
    if (keyword === "if" || keyword === "with" || keyword === "range")
      return this.block(keyword, rest, place);
    if (keyword === "break" || keyword === "continue") {
      if (!place.inRange || rest.length > 0) throw new TemplateError(`${keyword} belongs alone in a range`);
      return { type: keyword };
    }
    if (keyword === "template" || keyword === "block") {
      const name = nameOf(rest[0]);
      const hasPipeline = keyword === "block" || rest.length > 1;
      const pipeline = hasPipeline ? parsePipeline(rest.slice(1), place.names) : undefined;
      if (keyword === "block") this.define(name, place);
      return { type: "template", name, pipeline };
    }
    return { type: "action", pipeline: parsePipeline(tokens, place.names) };
  }

  private block(type: Block["type"], tokens: Token[], outer: Place): Block {
    const declaredBefore = outer.names.variables.length;
    const place = { ...outer, depth: outer.depth + 1 };
    const pipeline = parsePipeline(tokens, place.names, type === "range" ? 2 : 1);
    const { statements: body, stop } = this.run({ ...place, inRange: place.inRange || type === "range" });
    const otherwise = this.otherwise(type, stop, place);
    outer.names.variables.length = declaredBefore;
    return { type, pipeline, body, otherwise };
  }

  private otherwise(type: Block["type"], stop: Token[] | undefined, place: Place): Statement[] {
    const [first, second, ...rest] = stop ?? [];
    if (first?.text === "else" && second?.text === type && type !== "range")
      return [this.block(type, rest, place)];
    const last = first?.text === "else" && !second ? this.run(place) : { statements: [], stop };
    expectEnd(last.stop);
    return last.statements;
  }

  private define(name: string, { depth }: Place): void {
    const { statements, stop } = this.fresh(depth + 1);
    expectEnd(stop);
    if (isBlank(this.definitions.get(name) ?? [])) this.definitions.set(name, statements);
    else if (!isBlank(statements)) throw new TemplateError(`the template "${name}" is defined twice`);
  }

  private next(): Segment | undefined {
    return this.segments[this.position++];
  }
}

export function parseTemplate(source: string): Template {
  limitLength(source.length);
  const parser = new Parser(tokenize(source));
  const { statements, stop } = parser.fresh(0);
  if (stop) throw new TemplateError(`{{ ${stop[0]?.text} }} closes nothing`);
  return { body: statements, definitions: parser.definitions, functions: parser.functions };
}
