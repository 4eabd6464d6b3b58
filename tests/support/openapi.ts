import { Ajv2020 } from "ajv/dist/2020";

/** Checks values against the schemas of a served OpenAPI document. */
export function validatorFor(document) {
  const ajv = new Ajv2020({ allErrors: true, strictTuples: false, allowUnionTypes: true });
  ajv.addVocabulary(Object.keys(document)).addSchema(document, "api");
  const problemsAt = (place: (string | number)[], value: unknown) => {
    const steps = place.map((step) => encodeURIComponent(String(step).replaceAll("/", "~1")));
    const validate = ajv.getSchema(`api#/${steps.join("/")}/schema`)!;
    return validate(value) ? [] : validate.errors!.map((error) => `${error.instancePath} ${error.message}`);
  };
  return {
    inBody: (path: string, body: unknown) =>
      problemsAt(["paths", path, "post", "requestBody", "content", "application/json"], body),
    inReply(path: string, status: number, type: string, reply: unknown) {
      const [[method, { responses }]] = Object.entries(document.paths[path]);
      const shared = responses[status].$ref?.split("/").slice(1);
      const response = shared ?? ["paths", path, method, "responses", status];
      return problemsAt([...response, "content", type.split(";")[0]], reply);
    },
  };
}
