import { parseRevision } from "./revision";

interface Remote {
  host: string;
  /** Of the host's web pages. It never holds credentials. */
  origin: string;
  /** Set for SSH alone. */
  sshPort?: string;
  path: string;
}

const WITH_SCHEME = /^(https?|ssh):\/\/(?:[^/]*@)?([a-z0-9.-]{1,253})(?::(\d{1,5}))?(\/[^?#]*)/i;
const SCP_LIKE = /^[^@/:]+@([a-z0-9.-]+):\/?([^?#]*)$/i;
const PLAIN_PATH = /^(?:\/(?!\.+(?:\/|$))[\w.~%+-]{1,255}){2,}$/;
const SSH_ALIAS = /^(?:alt)?ssh\.(?=(?:github\.com|gitlab\.com|bitbucket\.org|dev\.azure\.com)$)/;
// No browser reaches these.
const IN_CLUSTER = /^[^.]+$|\.svc(?:\.cluster\.local)?\.?$/;

function readRemote(url: string): Remote | undefined {
  const spelled = url.replace(SCP_LIKE, "ssh://$1/$2");
  const [, scheme = "", name = "", port, rest = ""] = WITH_SCHEME.exec(spelled) ?? [];
  const host = name.toLowerCase().replace(SSH_ALIAS, "");
  const path = rest.replace(/\/$/, "").replace(/\.git$/, "");
  if (!PLAIN_PATH.test(path) || IN_CLUSTER.test(host)) return undefined;
  return scheme.toLowerCase() === "ssh"
    ? { host, path, origin: `https://${host}`, sshPort: port ?? "22" }
    : { host, path, origin: `${scheme.toLowerCase()}://${host}${port ? `:${port}` : ""}` };
}

function azureRepository({ host, origin, path, sshPort }: Remote): string | undefined {
  const [, project, name] = /^\/v3(\/[^/]+\/[^/]+)\/([^/]+)$/.exec(path) ?? [];
  if (project && name && (host === "dev.azure.com" || host === "vs-ssh.visualstudio.com"))
    return `https://dev.azure.com${project}/_git/${name}`;
  return !sshPort && /\/_git\/[^/]+$/.test(path) ? origin + path : undefined;
}

const BITBUCKET_SSH_PORT = "7999";

function bitbucketServerRepository({ host, origin, path, sshPort }: Remote): string | undefined {
  // SCM-Manager serves `/scm/git/name`.
  const layout = sshPort ? /^()\/([^/]+)\/([^/]+)$/ : /^(.*)\/scm\/(?!git\/)([^/]+)\/([^/]+)$/;
  const [, context = "", project, name] = layout.exec(path) ?? [];
  if (!project || !name || (sshPort && sshPort !== BITBUCKET_SSH_PORT && !/^bitbucket[.-]/.test(host)))
    return undefined;
  const owner = project.startsWith("~") ? `users/${project.slice(1)}` : `projects/${project.toUpperCase()}`;
  return `${origin}${context}/${owner}/repos/${name}`;
}

function commitOf(revision: string | undefined): string | undefined {
  return revision === undefined ? undefined : parseRevision(revision).digest;
}

/** The page that compares two commits of a Git repository. None where the URL does not tell what kind of host it is. */
export function compareLink(url: string | undefined, from?: string, to?: string): string | undefined {
  const [remote, older, newer] = [readRemote(url ?? ""), commitOf(from), commitOf(to)];
  if (!remote || !older || !newer || older === newer) return undefined;
  const { host, origin, path } = remote;
  if (/^(?:github|gitea|forgejo)[.-]|\.ghe\.com$|^codeberg\.org$/.test(host))
    return `${origin}${path}/compare/${older}...${newer}`;
  if (/^gitlab[.-]/.test(host)) return `${origin}${path}/-/compare/${older}...${newer}`;
  if (host === "bitbucket.org") return `${origin}${path}/branches/compare/${newer}%0D${older}#diff`;
  const azure = azureRepository(remote);
  if (azure) return `${azure}/branchCompare?baseVersion=GC${older}&targetVersion=GC${newer}`;
  const bitbucket = bitbucketServerRepository(remote);
  return bitbucket && `${bitbucket}/compare/diff?sourceBranch=${newer}&targetBranch=${older}`;
}
