import type { OperatorHistory } from "@/lib/operators/history";
import type { Tracker } from "./tracker";

export const trackOperators: Tracker<OperatorHistory> = () => () => undefined;
