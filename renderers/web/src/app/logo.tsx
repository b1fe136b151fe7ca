// The product's mark.

export function Logo({ className }: { className: string }) {
  return <img src={`${import.meta.env.BASE_URL}icon.svg`} alt="" className={className} />;
}
