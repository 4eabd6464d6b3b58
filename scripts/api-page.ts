import { FOR_SCRIPTS } from "@/lib/api/guide";
import { API_ROOT, type OpenApi, openApiFor, type Operation, parametersOf } from "@/lib/api/openapi";
import { pageParams } from "@/lib/api/params";
import { textsAt } from "@/lib/base/fields";
import { code, markdownTable } from "./markdown";

type Parameter = ReturnType<typeof parametersOf>[number];

interface Route extends Operation {
  method: string;
  /** Under `/api/v1/`. */
  path: string;
}

function routesOf({ paths }: OpenApi): Route[] {
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({
      ...operation,
      method: method.toUpperCase(),
      path: path.slice(API_ROOT.length),
    })),
  );
}

function ownParameters({ parameters, requestBody }: Route): Parameter[] {
  return [
    ...parameters.filter((parameter) => "name" in parameter),
    ...parametersOf(requestBody?.content["application/json"]?.schema ?? {}),
  ];
}

const isPaging = ({ description }: Parameter): boolean =>
  Object.values(pageParams).some((schema) => schema.description === description);

const nameOf = ({ name, required }: Parameter): string => (required ? `**${code(name)}**` : code(name));

function parameterTable(parameters: Parameter[]): string {
  const rows = parameters.map((parameter) => {
    const { description, schema } = parameter;
    const choices = textsAt(schema, "enum").map(code).join(", ");
    const fallback = JSON.stringify(schema.default ?? "").replace(/^""$|^\[\]$|"/g, "");
    const meaning = [description, choices && `One of ${choices}.`, fallback && `Default: ${code(fallback)}.`];
    return [nameOf(parameter), meaning.filter(Boolean).join(" ")];
  });
  return markdownTable(["Parameter", "Meaning"], rows);
}

function sectionOf(route: Route): string[] {
  const parameters = ownParameters(route);
  const facts = [
    code(`${route.method} ${API_ROOT}${route.path}`),
    route["x-command"] && `as ${code(`sluice ${route["x-command"]}`)}`,
    parameters.some(isPaging) && "paged",
  ];
  return [
    `### ${route.summary}`,
    `${facts.filter(Boolean).join(", ")}.`,
    route.description,
    parameterTable(parameters.filter((parameter) => !isPaging(parameter))),
  ];
}

function routeTable(routes: Route[]): string {
  return markdownTable(
    ["Route", "Parameters", "Answers"],
    routes.map((route) => [
      code(`${route.method} ${route.path}`),
      ownParameters(route).map(nameOf).join(", "),
      route.description,
    ]),
  );
}

export function apiPage(): string {
  const api = openApiFor({
    version: "",
    basePath: "",
    auth: "none",
    tokenHeader: "Authorization",
    userHeader: "",
  });
  const routes = routesOf(api);
  const titles = [
    ...Object.values(FOR_SCRIPTS).map(({ title }) => title),
    ...routes.map((one) => one.summary),
  ];
  routes.sort((left, right) => titles.indexOf(left.summary) - titles.indexOf(right.summary));
  const [paging = []] = routes.map((route) => ownParameters(route).filter(isPaging));
  const blocks = [
    "# API",
    "<!-- Generated from lib/api by `npm run generate`. -->",
    api.info.description,
    "## Common parameters",
    "`at` and `cluster` go in the query, also of a `POST`. On this page, required parameters are bold.",
    parameterTable([...Object.values(api.components.parameters), ...paging]),
    ...api.tags.flatMap(({ name, description }) => {
      const tagged = routes.filter(({ tags }) => tags[0] === name);
      const body = name === "For scripts" ? tagged.flatMap(sectionOf) : [routeTable(tagged)];
      return [`## ${name}`, description, ...body];
    }),
    "## Errors",
    '```json\n{ "error": { "code": "bad-input", "message": "\\"web\\" is not a reference. Write Kind/namespace/name, or Kind/name." } }\n```',
    markdownTable(
      ["Status", "Codes"],
      Object.entries(api.components.responses).map(([status, { description }]) => [status, description]),
    ),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}
