// Not quite Git's rules: here the last match wins even under an excluded folder, so `/*` then `!/clusters/prod` works.
import { readFileSync } from "node:fs";
import { posix } from "node:path";
import { globSource, matcherOf } from "./glob";
import { isUnder, mapped, type Tree, withinRoot } from "./tree";

const ALWAYS = ".git/ .gitignore .gitmodules .gitattributes".split(" ");

/** source-controller drops these only where no rule at all is given. */
const BY_DEFAULT = [
  "*.jpg *.jpeg *.gif *.png *.wmv *.flv *.tar.gz *.zip",
  ".github/ .circleci/ .travis.yml .gitlab-ci.yml appveyor.yml .drone.yml cloudbuild.yaml",
  "codeship-services.yml codeship-steps.yml .goreleaser.yml .sops.yaml .flux.yaml",
].flatMap((line) => line.split(" "));

interface Rule {
  keeps: boolean;
  matches: (path: string) => boolean;
}

function rulesIn(lines: readonly string[], folder = ""): Rule[] {
  return lines
    .filter((line) => line.trim() && !line.startsWith("#"))
    .map((line) => {
      const written = line.replace(/^!/, "").trimEnd();
      const glob = written.replace(/\/$/, "");
      const start = glob.includes("/") ? "" : "(?:.*/)?";
      const fits = matcherOf(
        `${start}${globSource(glob.replace(/^\//, ""))}(?:/.*)${glob === written ? "?" : ""}`,
      );
      return {
        keeps: line.startsWith("!"),
        matches: (path) => isUnder(path, folder) && fits(path.slice(folder ? folder.length + 1 : 0)),
      };
    });
}

/** What is left after every `.sourceignore` and then the source's `spec.ignore`. */
export function withoutIgnored(tree: Tree, ignore = ""): Tree {
  const given = [
    ...[...tree.files]
      .filter(([path]) => posix.basename(path) === ".sourceignore")
      .sort(([left], [right]) => left.length - right.length)
      .flatMap(([path, real]) =>
        rulesIn(readFileSync(real, "utf8").split("\n"), withinRoot(posix.dirname(path))),
      ),
    ...rulesIn(ignore.split("\n")),
  ];
  const rules = [...rulesIn(ALWAYS), ...(given.length > 0 ? given : rulesIn(BY_DEFAULT))];
  const { files } = mapped(tree, (path) =>
    rules.findLast(({ matches }) => matches(path))?.keeps === false ? undefined : path,
  );
  return { files, gaps: tree.gaps };
}
