import type { Metadata } from "next";
import type { ReactNode } from "react";
import { TenantsScreen } from "@/components/tenants/tenants-screen";

export const metadata: Metadata = { title: "Tenants" };

export default function TenantsPage(): ReactNode {
  return <TenantsScreen />;
}
