import { guardedRoute } from "@/server/http/handoff";

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = guardedRoute("preview");
