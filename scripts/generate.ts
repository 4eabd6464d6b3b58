// Rewrites the files that follow from the source. A test fails when one is out of date.
import { writeFileSync } from "node:fs";
import { REPLY_SCHEMAS, replySchemas } from "./reply-schemas";

writeFileSync(REPLY_SCHEMAS, replySchemas());

// Loaded only now, since the API's page is made from the schemas just written.
const { GENERATED_FILES } = await import("./generated-files");
for (const [path, contents] of Object.entries(GENERATED_FILES)) writeFileSync(path, contents());
