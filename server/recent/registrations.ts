import type { RegistrationHistory } from "@/lib/tenants/history";
import type { Tracker } from "./tracker";

export const trackRegistrations: Tracker<RegistrationHistory> = () => () => undefined;
